#include "sim/input/table.h"

#include <string.h>

static const char DELIMITERS[] = ",;\t|";

static bool is_gap(char c)
{
    return is_space(c) || c == '-' || c == '_' || c == '"';
}

bool table_field_is(Span field, const char *column)
{
    for (;; column++, field = span_after(field, 1)) {
        span_take_while(&field, is_gap);
        while (is_gap(*column))
            column++;
        if (field.length == 0 || to_lower(field.start[0]) != to_lower(*column))
            return field.length == 0 && *column == '\0';
    }
}

static uint32_t count_known(Span line, char delimiter, const char *const *columns)
{
    uint32_t known = 0;
    for (Span field; span_split(&line, (const char[]){delimiter, 0}, &field);)
        for (const char *const *column = columns; *column; column++)
            known += table_field_is(field, *column);
    return known;
}

/* NumPy and gnuplot put the header in a comment, which counts where no other line will do. */
TableHeader table_find_header(Span text, const char *const *columns)
{
    TableHeader plain = {.delimiter = ','};
    TableHeader commented = plain;
    Span line = {0};
    for (uint32_t number = 1; number <= MAX_TITLE_LINES && span_next_line(&text, &line); number++) {
        TableHeader *best = span_take(&line, "#") ? &commented : &plain;
        for (const char *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++) {
            uint32_t known = count_known(line, *delimiter, columns);
            if (known > best->known_columns)
                *best = (TableHeader){number, *delimiter, known};
        }
    }
    return plain.known_columns < 2 && commented.known_columns >= 2 ? commented : plain;
}

bool table_open(Table *table, Lines *lines, Loader *loader, TableHeader header)
{
    *table = (Table){.lines = lines,
                     .loader = loader,
                     .delimiter = header.delimiter,
                     .header_line = header.line};
    for (size_t c = 0; c <= ' '; c++)
        table->stops[c] = true;
    table->stops['"'] = table->stops[(unsigned char)header.delimiter] = true;
    for (Span title; lines->place.line + 1 < header.line;) {
        if (!lines_next(lines, &title, loader->error))
            return false;
        if (!title.start)
            break;
    }
    return header.line <= 1 || NOTE(loader, (Place){lines->place.file, header.line},
                                    "the lines above this header are passed over");
}

/* The text may yet move, so only the field's length is kept for now. */
static void add_field(void *bytes, size_t length, void *context)
{
    Table *table = context;
    text_add_bytes(&table->unquoted, bytes, length);
    table->is_out_of_memory |=
        !VECTOR_PUSH(table->loader->arena, &table->fields, (Span){NULL, length});
}

static void end_row(int ending, void *context)
{
    ((Table *)context)->is_row_complete = ending == '\n';
}

static int is_padding(unsigned char c)
{
    return c == ' ';
}

static int is_row_end(unsigned char c)
{
    return c == '\n';
}

static RowResult feed(Table *table, Span text)
{
    if (csv_parse(&table->parser, text.start, text.length, add_field, end_row, table) ==
        text.length)
        return ROW_READ;
    if (csv_error(&table->parser) != CSV_EPARSE)
        return ROW_FAILED;
    error_set(table->loader->error, FAULT_INPUT, table->place,
              "a quote is out of place; put the whole field in quotes, and double those inside it");
    return table->lines->place.line == table->place.line ? ROW_BAD : ROW_FAILED;
}

/* Reads a row with quotes, which may run over several lines. */
static RowResult parse_quoted(Table *table, Span line)
{
    Error *error = table->loader->error;
    csv_free(&table->parser);
    if (csv_init(&table->parser, CSV_STRICT) != 0)
        return ROW_FAILED;
    csv_set_delim(&table->parser, (unsigned char)table->delimiter);
    csv_set_space_func(&table->parser, is_padding);
    csv_set_term_func(&table->parser, is_row_end);
    text_clear(&table->unquoted);
    table->is_row_complete = false;
    for (size_t length = 0; line.start && length <= MAX_LINE;) {
        RowResult result = feed(table, line);
        result = result == ROW_READ ? feed(table, span_of("\n")) : result;
        if (result != ROW_READ || table->is_row_complete)
            return table->is_out_of_memory || table->unquoted.failed ? ROW_FAILED : result;
        length += line.length + 1;
        if (!lines_next(table->lines, &line, error))
            return ROW_FAILED;
    }
    error_set(error, FAULT_INPUT, table->place, "a quote is opened in this row and never closed");
    return ROW_FAILED;
}

static RowResult split_quoted(Table *table, Span line)
{
    table->fields.count = 0;
    RowResult result = parse_quoted(table, line);
    const char *at = text_string(&table->unquoted);
    for (size_t i = 0; result == ROW_READ && i < table->fields.count; i++) {
        size_t length = table->fields.items[i].length;
        table->fields.items[i] = span_trim((Span){at, length});
        at += length;
    }
    return result;
}

/* Nearly all rows have no quotes, and are cut up where they lie. */
static inline RowResult split_row(Table *table, Span line)
{
    if (!VECTOR_RESERVE(table->loader->arena, &table->fields, line.length + 1))
        return ROW_FAILED;
    const char *end = line.start + line.length;
    Span *field = table->fields.items;
    bool has_spaces = false;
    for (const char *from = line.start, *at = from; from <= end; at++) {
        while (!table->stops[(unsigned char)*at])
            at++;
        if (*at == table->delimiter || at == end) {
            *field++ = (Span){from, (size_t)(at - from)};
            from = at + 1;
        } else if (*at == '"') {
            return split_quoted(table, line);
        } else {
            has_spaces = true;
        }
    }
    table->fields.count = (size_t)(field - table->fields.items);
    for (size_t i = 0; has_spaces && i < table->fields.count; i++)
        table->fields.items[i] = span_trim(table->fields.items[i]);
    return ROW_READ;
}

static bool is_blank(const Table *table)
{
    for (size_t i = 0; i < table->fields.count; i++)
        if (table->fields.items[i].length > 0)
            return false;
    return true;
}

static bool is_comment(const Table *table, Span line)
{
    return line.start[0] == '#' &&
           (span_take(&line, "# ") || !memchr(line.start, table->delimiter, line.length));
}

/* A job's name may begin with one, as may what a spreadsheet puts in a cell, such as #N/A. */
static bool note_hash_sign(Table *table)
{
    return NOTE(table->loader, (Place){table->place.file, 0},
                "rows that begin with '#' are read as data; to make one a comment, put a space "
                "after it");
}

static RowResult read_header(Table *table, Span line)
{
    table->header =
        (Span){arena_strndup(table->loader->arena, line.start, line.length), line.length};
    span_take(&line, "#");
    return table->header.start ? split_row(table, line) : ROW_FAILED;
}

/* Files that were joined repeat it. */
static bool is_header(const Table *table, Span line)
{
    return line.length > 0 && spans_equal(line, table->header);
}

RowResult table_next(Table *table)
{
    for (Span line;;) {
        if (!lines_next(table->lines, &line, table->loader->error))
            return ROW_FAILED;
        if (!line.start)
            return ROW_END;
        table->place = table->lines->place;
        if (table->place.line == table->header_line)
            return read_header(table, line);
        if (is_comment(table, line) || is_header(table, line))
            continue;
        if (line.start[0] == '#' && !note_hash_sign(table))
            return ROW_FAILED;
        RowResult result = split_row(table, line);
        if (result != ROW_READ || !is_blank(table))
            return result;
    }
}

void table_close(Table *table)
{
    csv_free(&table->parser);
    text_free(&table->unquoted);
}

RowResult row_bad_field(Error *error, Place place, const char *column, Span field,
                        const char *wanted)
{
    if (field.length == 0)
        error_set(error, FAULT_INPUT, place, "%s is empty, but must be %s", column, wanted);
    else
        error_set(error, FAULT_INPUT, place, "%s is '%.*s', but must be %s", column,
                  SPAN_ARGS(field), wanted);
    return ROW_BAD;
}
