#include "sim/input/spelling.h"

#include <string.h>

#include "model/base/units.h"

/* Spreadsheets count days from 30 December 1899. The range is 2009 to 2050. */
enum { SERIAL_OF_1970 = 25569, FIRST_LIKELY_SERIAL = 40000, LAST_LIKELY_SERIAL = 55000 };

const char *const DATE_FORMS[] = {"day-first", "month-first", "year-first",
                                  "serial",    "seconds",     NULL};

Spelling spelling_begin(const InputFile *file, TableHeader header, Loader *loader, DateForm form)
{
    return (Spelling){.file = file,
                      .header = header,
                      .loader = loader,
                      .form = form,
                      .orders = form <= DATES_YEAR_FIRST ? 1U << form : ANY_DATE_ORDER};
}

bool spelling_add_column(Spelling *spelling, Holding holding)
{
    return VECTOR_PUSH(spelling->loader->arena, &spelling->holdings, holding);
}

/* Learns from one field, and returns true once the question is settled. */
typedef bool Witness(Spelling *spelling, Holding holding, Span field);

/* Reads the file on the side. What is wrong with it is for the real reading to say. */
static bool look_ahead(Spelling *spelling, Witness *witness)
{
    Arena arena = {0};
    Notes notes = {0};
    Error error = ERROR_INIT;
    Loader loader = {&arena, &notes, &error, NULL};
    Lines lines = {0};
    Table table = {0};
    bool is_open = lines_open(&lines, spelling->file, &loader) &&
                   table_open(&table, &lines, &loader, spelling->header);
    RowResult result = is_open ? ROW_READ : ROW_FAILED;
    for (bool is_settled = false; !is_settled && (result == ROW_READ || result == ROW_BAD);) {
        error.fault = FAULT_SYSTEM;
        result = table_next(&table);
        bool is_data = result == ROW_READ && table.place.line > spelling->header.line;
        for (size_t i = 0; is_data && i < table.fields.count && i < spelling->holdings.count; i++)
            is_settled = is_settled ||
                         (spelling->holdings.items[i] != HOLDS_TEXT &&
                          witness(spelling, spelling->holdings.items[i], table.fields.items[i]));
    }
    table_close(&table);
    lines_close(&lines);
    arena_free(&arena);
    return result != ROW_FAILED || error.fault == FAULT_INPUT;
}

static bool is_in_clock(char c)
{
    return is_digit(c) || c == ':' || c == '-';
}

/* Rewrites a number as it reads with this decimal mark, if it does. A unit may follow it. */
static bool rewrite(Span text, char mark, PlainNumber plain)
{
    char between[] = {mark == '.' ? ',' : '.', ' ', '\'', '\0'};
    Span digits = span_take_while(&text, is_in_clock);
    if (digits.length + text.length >= sizeof(PlainNumber))
        return false;
    size_t used = digits.length;
    memcpy(plain, digits.start, used);
    while (text.length > 1 && strchr(between, text.start[0]) && is_digit(text.start[1])) {
        between[0] = text.start[0]; /* and no other from here on */
        between[1] = '\0';
        text = span_after(text, 1);
        Span group = span_take_while(&text, is_digit);
        if (group.length != 3 || digits.length == 0 || digits.length > 3 || plain[0] == '0')
            return false;
        memcpy(plain + used, group.start, group.length);
        used += group.length;
    }
    if (text.length > 0 && text.start[0] == mark) {
        plain[used++] = '.';
        text = span_after(text, 1);
    }
    memcpy(plain + used, text.start, text.length);
    plain[used + text.length] = '\0';
    return !strpbrk(plain + used, ".,");
}

enum { NO_MARK = 0, EITHER_MARK = '?' };

/* The decimal mark with which a number reads; NO_MARK if that makes no difference. */
static char mark_shown(Span text)
{
    PlainNumber with_point;
    PlainNumber with_comma;
    bool has_point = rewrite(text, '.', with_point);
    bool has_comma = rewrite(text, ',', with_comma);
    if (has_point && has_comma)
        return strcmp(with_point, with_comma) == 0 ? NO_MARK : EITHER_MARK;
    if (has_point)
        return '.';
    return has_comma ? ',' : NO_MARK;
}

static bool is_in_number(char c)
{
    return is_digit(c) || c == '.' || c == ',' || c == ' ' || c == '\'';
}

/* A spreadsheet keeps "62.5G" as text, so that says nothing about how it writes numbers. */
static bool is_bare(Span text)
{
    span_take_while(&text, is_in_number);
    return text.length == 0;
}

/* Among counts "2,048" is most likely thousands, though "2,000" may well be two. */
static bool witness_mark(Spelling *spelling, Holding holding, Span field)
{
    if (!is_bare(field))
        return false;
    char mark = mark_shown(field);
    if (mark != EITHER_MARK) {
        spelling->decimal_mark = mark;
        return mark != NO_MARK;
    }
    span_take_while(&field, is_digit);
    if (holding == HOLDS_COUNTS && !span_equals(span_after(field, 1), "000"))
        spelling->likely_mark = field.start[0] == ',' ? '.' : ',';
    return false;
}

/* Where commas set fields apart, and failing all else where tabs or bars do, points are decimal. */
static RowResult settle_mark(Spelling *spelling, const TableCell *cell)
{
    char delimiter = spelling->header.delimiter;
    char written = memchr(cell->text.start, '.', cell->text.length) ? '.' : ',';
    if (!spelling->decimal_mark && !spelling->is_mark_sought &&
        !(written == '.' && delimiter == ',')) {
        spelling->is_mark_sought = true;
        if (!look_ahead(spelling, witness_mark))
            return ROW_FAILED;
        if (!spelling->decimal_mark)
            spelling->decimal_mark = spelling->likely_mark;
    }
    if (!spelling->decimal_mark && written == '.' && delimiter != ';')
        spelling->decimal_mark = '.';
    if (!spelling->decimal_mark)
        return row_bad_field(spelling->loader->error, cell->place, cell->column, cell->text,
                             written == '.' ? "written without a point that may set off thousands"
                                            : "written without a comma that may set off thousands");
    bool is_news = !spelling->has_thousands && written != spelling->decimal_mark;
    spelling->has_thousands |= is_news;
    return !is_news || NOTE(spelling->loader, cell->place,
                            "the '%c' in %s '%.*s' is taken to set off thousands, going by the "
                            "file's other numbers",
                            written, cell->column, SPAN_ARGS(cell->text))
               ? ROW_READ
               : ROW_FAILED;
}

static bool needs_rewriting(const Spelling *spelling, Span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.start[i] < '0' && (text.start[i] != '.' || spelling->decimal_mark != '.'))
            return true;
    return false;
}

RowResult spelling_read_number(Spelling *spelling, const TableCell *cell, PlainNumber plain,
                               Span *number)
{
    *number = cell->text;
    if (!needs_rewriting(spelling, cell->text))
        return ROW_READ;
    char mark = mark_shown(cell->text);
    if (mark == EITHER_MARK) {
        RowResult result = settle_mark(spelling, cell);
        if (result != ROW_READ)
            return result;
        mark = spelling->decimal_mark;
    } else if (mark != NO_MARK && is_bare(cell->text)) {
        if (spelling->decimal_mark && mark != spelling->decimal_mark)
            return row_bad_field(spelling->loader->error, cell->place, cell->column, cell->text,
                                 mark == '.'
                                     ? "written with a decimal comma, as other numbers are"
                                     : "written with a decimal point, as other numbers are");
        spelling->decimal_mark = mark;
    }
    if (rewrite(cell->text, mark == ',' ? ',' : '.', plain))
        *number = span_of(plain);
    return ROW_READ;
}

/* A spreadsheet's count of days, in seconds. Its decimal mark is whichever it has. */
static bool parse_serial(Span text, int64_t *seconds, size_t *decimals)
{
    PlainNumber plain;
    if (!rewrite(text, memchr(text.start, ',', text.length) ? ',' : '.', plain))
        return false;
    const char *point = strchr(plain, '.');
    *decimals = point ? strlen(point + 1) : 0;
    return parse_scaled(span_of(plain), DAY / SECOND, MAX_TIME / SECOND, seconds);
}

static bool is_likely_serial(int64_t seconds)
{
    return seconds / (DAY / SECOND) >= FIRST_LIKELY_SERIAL &&
           seconds / (DAY / SECOND) < LAST_LIKELY_SERIAL;
}

/* Seconds are seldom given more finely than to a thousandth, and days nearly always are. */
static bool witness_serial(Spelling *spelling, Holding holding, Span field)
{
    int64_t seconds = 0;
    size_t decimals = 0;
    if (holding != HOLDS_DATES || field.length == 0 || !is_digit(field.start[0]))
        return false;
    bool is_serial = parse_serial(field, &seconds, &decimals) && is_likely_serial(seconds);
    spelling->has_fine_serials |= is_serial && decimals > 3;
    spelling->has_other_numbers |= !is_serial;
    return !is_serial;
}

/* "20260301". */
static bool is_packed_date(Span text)
{
    int64_t number = 0;
    return parse_digits(text, 20501231, &number) && number > 20000100 && number / 100 % 100 <= 12 &&
           number % 100 <= 31;
}

/* Numbers are seconds, unless all of them could as well be days. */
static RowResult rule_out_serials(Spelling *spelling, const TableCell *cell)
{
    static const char CHOICE[] = "may be a spreadsheet's count of days";
    spelling->form = DATES_SECONDS;
    if (is_packed_date(cell->text) &&
        !NOTE(spelling->loader, cell->place,
              "%s is taken as seconds; if it is a date, write it as 2026-03-01", cell->column))
        return ROW_FAILED;
    if (!witness_serial(spelling, HOLDS_DATES, cell->text) && !look_ahead(spelling, witness_serial))
        return ROW_FAILED;
    if (spelling->has_other_numbers)
        return ROW_READ;
    if (!spelling->has_fine_serials)
        return NOTE(spelling->loader, cell->place,
                    "%s is taken as seconds, but %s; if it is, add --set workload.dates=serial",
                    cell->column, CHOICE)
                   ? ROW_READ
                   : ROW_FAILED;
    error_set(spelling->loader->error, FAULT_INPUT, cell->place,
              "%s is '%.*s', which %s; add --set workload.dates=serial if it is, or "
              "workload.dates=seconds",
              cell->column, SPAN_ARGS(cell->text), CHOICE);
    return ROW_FAILED;
}

static bool witness_order(Spelling *spelling, Holding holding, Span field)
{
    uint32_t orders = holding == HOLDS_DATES ? date_readings(field).orders & spelling->orders : 0;
    if (orders != 0)
        spelling->orders = orders;
    return word_count(spelling->orders) == 1;
}

static RowResult read_in_order(Spelling *spelling, const TableCell *cell,
                               const DateReadings *readings, Time *date)
{
    Error *error = spelling->loader->error;
    if (!(readings->orders & spelling->orders))
        return row_bad_field(error, cell->place, cell->column, cell->text,
                             "a date with its day and month in the order of the others");
    spelling->orders &= readings->orders;
    if (date_agreed(readings, spelling->orders, date))
        return ROW_READ;
    if (!look_ahead(spelling, witness_order))
        return ROW_FAILED;
    if (date_agreed(readings, spelling->orders, date))
        return ROW_READ;
    uint32_t others = spelling->orders & (spelling->orders - 1);
    error_set(error, FAULT_INPUT, cell->place,
              "%s is '%.*s', and no row shows which part is the day; add --set "
              "workload.dates=%s or workload.dates=%s",
              cell->column, SPAN_ARGS(cell->text), DATE_FORMS[word_lowest(spelling->orders)],
              DATE_FORMS[word_lowest(others)]);
    return ROW_FAILED;
}

RowResult spelling_read_date(Spelling *spelling, const TableCell *cell, Time *date)
{
    Span rest = cell->text;
    span_take_while(&rest, is_digit);
    if (span_take(&rest, "."))
        span_take_while(&rest, is_digit);
    DateReadings readings = rest.length > 0 ? date_readings(cell->text) : (DateReadings){0};
    if (readings.orders != 0)
        return read_in_order(spelling, cell, &readings, date);
    int64_t seconds = 0;
    size_t decimals = 0;
    *date = NEVER;
    if (spelling->form == DATES_SERIAL && parse_serial(cell->text, &seconds, &decimals))
        *date = seconds * SECOND - SERIAL_OF_1970 * DAY;
    bool is_number = cell->text.length > 0 && is_digit(cell->text.start[0]);
    return spelling->form == DATES_UNSTATED && is_number ? rule_out_serials(spelling, cell)
                                                         : ROW_READ;
}
