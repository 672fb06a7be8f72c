#include "sim/input/table.h"

#include <string.h>

enum { MOST_TITLE_LINES = 100 };

static const char DELIMITERS[] = ",;\t|";

bool table_field_is(Span field, const char *column)
{
    field = span_trim(field);
    if (field.length >= 2 && field.start[0] == '"' && field.start[field.length - 1] == '"')
        field = span_trim((Span){field.start + 1, field.length - 2});
    if (field.length != strlen(column))
        return false;
    for (size_t i = 0; i < field.length; i++) {
        bool is_gap = field.start[i] == ' ' || field.start[i] == '-';
        if ((is_gap ? '_' : to_lower(field.start[i])) != to_lower(column[i]))
            return false;
    }
    return true;
}

static uint32_t count_known(Span line, char delimiter, const char *const *columns)
{
    uint32_t known = 0;
    for (Span field; span_split(&line, (const char[]){delimiter, 0}, &field);)
        for (const char *const *column = columns; *column; column++)
            known += table_field_is(field, *column);
    return known;
}

TableHeader table_find_header(Span text, const char *const *columns)
{
    TableHeader best = {.delimiter = ','};
    Span line = {0};
    for (uint32_t number = 1; number <= MOST_TITLE_LINES && span_next_line(&text, &line);
         number++) {
        for (const char *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++) {
            uint32_t known = count_known(line, *delimiter, columns);
            if (known > best.known_columns)
                best = (TableHeader){number, *delimiter, known};
        }
    }
    return best;
}

bool table_open(Table *table, Lines *lines, Loader *loader, TableHeader header)
{
    *table = (Table){.lines = lines, .loader = loader, .delimiter = header.delimiter};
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
static RowResult split_row(Table *table, Span line)
{
    table->fields.count = 0;
    if (memchr(line.start, '"', line.length))
        return split_quoted(table, line);
    for (size_t from = 0, i = 0; i <= line.length; i++) {
        if (i < line.length && line.start[i] != table->delimiter)
            continue;
        if (!VECTOR_PUSH(table->loader->arena, &table->fields,
                         span_trim((Span){line.start + from, i - from})))
            return ROW_FAILED;
        from = i + 1;
    }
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
    return span_take(&line, "#") &&
           (span_take(&line, " ") || !memchr(line.start, table->delimiter, line.length));
}

RowResult table_next(Table *table)
{
    for (Span line;;) {
        if (!lines_next(table->lines, &line, table->loader->error))
            return ROW_FAILED;
        if (!line.start)
            return ROW_END;
        if (is_comment(table, line))
            continue;
        table->place = table->lines->place;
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

bool table_number(const Table *table, Span *field, char (*buffer)[64])
{
    if (table->delimiter != ';' || field->length >= sizeof *buffer)
        return true;
    const char *point = memchr(field->start, '.', field->length);
    const char *comma = memchr(field->start, ',', field->length);
    if (point)
        return !comma && !(point - field->start <= 3 && point + 4 == field->start + field->length &&
                           field->start[0] != '0');
    if (comma) {
        memcpy(*buffer, field->start, field->length);
        (*buffer)[comma - field->start] = '.';
        field->start = *buffer;
    }
    return true;
}
