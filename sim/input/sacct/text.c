/* sacct's text, with delimiters or as a table. A record may run over several lines. */
#include "sim/input/sacct/job.h"
#include "sim/input/sacct/layout.h"

typedef struct {
    Layout layout;
    Ledger ledger;
    Text header, record;
    PlainNumber numbers[SACCT_UNREAD];
    Span ahead; /* the line after the record; its `start` is NULL at the end */
} SacctText;

/* chunksim's own CSV may have a JobID too, among the columns that it passes over. */
static bool has_headings(Span line, const char *separators)
{
    bool is_sacct = false;
    size_t known = 0;
    for (Span name; span_next_word(&line, separators, &name);) {
        Heading heading = sacct_heading(name);
        if (span_is(name, "duration") || span_is(name, "gpus"))
            return false;
        known += heading.name != NULL;
        is_sacct |= heading.looks == LOOKS_ID || heading.looks == LOOKS_TRES;
    }
    return is_sacct && known >= 2;
}

/* A space may stand between names, or inside one. */
static bool is_header(Span line)
{
    static const char SEPARATORS[] = " \t\"|,;:#@^~!$&*+/=<>%\x1f";
    return has_headings(line, SEPARATORS) || has_headings(line, SEPARATORS + 1);
}

/* The header's line, or 0. Above it may stand a shell's prompt with the command, or a warning. */
static uint32_t find_header(Span text, Span *header, Span *below)
{
    for (uint32_t number = 1; number <= MAX_TITLE_LINES && span_next_line(&text, header);
         number++) {
        Span words = *header;
        bool is_command = false;
        for (Span word; span_next_word(&words, " ", &word);)
            is_command |= span_equals(word, "sacct");
        if (!is_command && is_header(*header)) {
            span_next_line(&text, below);
            return number;
        }
    }
    return 0;
}

static bool recognises(const Trace *trace)
{
    Span header = {0};
    Span below = {0};
    static const char *const CSV_COLUMNS[] = {"submit", "duration", NULL};
    if (trace->columns)
        return is_header(span_of(trace->columns));
    uint32_t line = find_header(trace->file.text, &header, &below);
    TableHeader csv = table_find_header(trace->file.text, CSV_COLUMNS);
    return line > 0 && (csv.known_columns < 2 || csv.line == line);
}

static bool advance(SacctText *text, TraceReader *reader)
{
    return lines_next(&reader->lines, &text->ahead, reader->loader.error);
}

static bool check_columns(const Layout *layout, Loader *loader, Place place)
{
    const char *missing = NULL;
    if (!layout_has(layout, SACCT_ELAPSED) && !layout_has(layout, SACCT_ELAPSED_RAW) &&
        !(layout_has(layout, SACCT_START) && layout_has(layout, SACCT_END)))
        missing = "Elapsed";
    if (!layout_has(layout, SACCT_SUBMIT))
        missing = "Submit";
    if (missing)
        return FAIL(loader->error, place,
                    "these accounting records have no column '%s'; take them with " SACCT_COMMAND,
                    missing);
    return layout_has(layout, SACCT_REQ_TRES) || layout_has(layout, SACCT_ALLOC_TRES) ||
           NOTE(loader, place,
                "there is no column ReqTRES or AllocTRES, so a job has GPUs only if a SubmitLine "
                "asks for them");
}

static Holding holding_of(SacctColumn column)
{
    if (column >= SACCT_SUBMIT && column <= SACCT_END)
        return HOLDS_DATES;
    return column == SACCT_ELAPSED_RAW || (column >= SACCT_LIMIT_RAW && column <= SACCT_REQ_CPUS)
               ? HOLDS_COUNTS
               : HOLDS_TEXT;
}

static bool begin_spelling(const Layout *layout, Spelling *spelling, uint32_t header_line)
{
    if (layout_is_table(layout))
        return true;
    spelling->header = (TableHeader){.line = header_line, .delimiter = layout->delimiter[0]};
    for (size_t i = 0; i < layout->slots.count; i++)
        if (!spelling_add_column(spelling, holding_of(layout->slots.items[i].heading.column)))
            return false;
    return true;
}

static bool open_text(void *self, TraceReader *reader)
{
    SacctText *text = self;
    const Trace *trace = reader->trace;
    Layout *layout = &text->layout;
    layout->loader = &reader->loader;
    Span header = {0};
    Span below = span_of("");
    Place place = {trace->file.path, find_header(trace->file.text, &header, &below)};
    if (place.line == 0)
        return advance(text, reader) &&
               layout_from_list(layout, span_of(trace->columns),
                                text->ahead.start ? text->ahead : below) &&
               check_columns(layout, layout->loader, (Place){place.file, 1}) &&
               begin_spelling(layout, &reader->spelling, 0);
    text_add_bytes(&text->header, header.start, header.length);
    bool ok = !text->header.failed && layout_from_header(layout, header, below) &&
              check_columns(layout, layout->loader, place) &&
              begin_spelling(layout, &reader->spelling, place.line);
    while (ok && reader->lines.place.line < place.line + layout_is_table(layout))
        ok = advance(text, reader) && text->ahead.start;
    return ok && advance(text, reader) &&
           (place.line == 1 ||
            NOTE(layout->loader, place, "the lines above this header are passed over"));
}

/* A spreadsheet writes an empty row as its delimiters. */
static bool is_empty_row(const Layout *layout, Span line)
{
    for (size_t i = 0; i < line.length; i++)
        if (!is_space(line.start[i]) && line.start[i] != '"' &&
            !strchr(layout->delimiter, line.start[i]))
            return false;
    return true;
}

/* Files that were joined repeat their header. */
static bool is_no_record(const SacctText *text, Span line)
{
    return is_empty_row(&text->layout, line) || span_equals(line, text_string(&text->header)) ||
           (layout_is_table(&text->layout) && span_take(&line, "--"));
}

/* Whether the line that was last cut begins a record, rather than going on with a field. */
static bool begins_record(const Layout *layout)
{
    for (size_t i = 0; i + 1 < layout->pieces.count && i < layout->slots.count; i++) {
        Looks looks = layout->slots.items[i].heading.looks;
        if (looks == LOOKS_ID && sacct_looks_like(layout->pieces.items[i], looks))
            return true;
        if (looks >= LOOKS_TEXT)
            break;
    }
    return layout->pieces.count >= layout->slots.count;
}

/*
 * Whether a record that has so many pieces may have stopped at a line break inside a field. That
 * it has enough proves nothing, since its fields may hold delimiters too.
 */
static bool may_go_on(SacctText *text, size_t pieces, bool *may)
{
    Layout *layout = &text->layout;
    size_t slots = layout->slots.count;
    *may = false;
    for (size_t i = 0; i < pieces && i < slots; i++)
        *may |= layout->slots.items[i].heading.looks >= (pieces < slots ? LOOKS_TEXT : LOOKS_LINES);
    if (!*may || pieces < slots || layout->slots.items[slots - 1].heading.looks >= LOOKS_TEXT)
        return true;
    bool fits = false;
    bool ok = layout_cut(layout, span_of(text_string(&text->record))) && layout_fit(layout, &fits);
    *may = !fits;
    return ok;
}

/* Values stand at the right of their cells, and an editor may have dropped the spaces after. */
static bool ends_with_a_cell(const Layout *layout, Span line)
{
    for (size_t i = 0; i < layout->slots.count; i++) {
        size_t end = layout->slots.items[i].from + layout->slots.items[i].width;
        if (line.length <= end)
            return line.length == end;
    }
    return true;
}

/* Gathers a record's lines, and says whether it has all its fields. */
static bool gather(SacctText *text, TraceReader *reader, bool *is_whole)
{
    Layout *layout = &text->layout;
    text_clear(&text->record);
    text_add_bytes(&text->record, text->ahead.start, text->ahead.length);
    if (layout_is_table(layout)) {
        *is_whole = ends_with_a_cell(layout, text->ahead);
        return advance(text, reader);
    }
    if (!layout_cut(layout, text->ahead))
        return false;
    for (size_t pieces = layout->pieces.count;;) {
        *is_whole = pieces >= layout->slots.count;
        if (!advance(text, reader) || (text->ahead.start && !layout_cut(layout, text->ahead)))
            return false;
        size_t more = layout->pieces.count - 1;
        bool goes_on = false;
        if (text->ahead.start && !begins_record(layout) && !may_go_on(text, pieces, &goes_on))
            return false;
        if (!goes_on)
            return true;
        pieces += more;
        text_add(&text->record, "\n");
        text_add_bytes(&text->record, text->ahead.start, text->ahead.length);
        if (text->record.length > MAX_LINE)
            return FAIL(reader->loader.error, reader->lines.place,
                        "the row is longer than %u bytes", MAX_LINE);
    }
}

static RowResult respell_counts(SacctText *text, Spelling *spelling, Account *account)
{
    RowResult result = ROW_READ;
    for (SacctColumn column = 0; result == ROW_READ && column < SACCT_UNREAD; column++) {
        Span *field = &account->fields[column];
        if (field->length > 0 && holding_of(column) == HOLDS_COUNTS)
            result = spelling_read_number(
                spelling, &(TableCell){account->place, sacct_column_name(column), *field},
                text->numbers[column], field);
    }
    return result;
}

/* sacct ends every line, but an editor may not, so a last field that reads well may be whole. */
static bool note_if_unended(const SacctText *text, TraceReader *reader)
{
    const Layout *layout = &text->layout;
    const Heading *last = &layout->slots.items[layout->slots.count - 1].heading;
    return text->ahead.start || !reader->lines.is_unended || last->column == SACCT_UNREAD ||
           NOTE(&reader->loader, reader->lines.place,
                "the last line has no ending, so its %s may be cut short; if it is, remove the row",
                last->name);
}

static RowResult read_text(void *self, TraceReader *reader)
{
    SacctText *text = self;
    while (text->ahead.start && is_no_record(text, text->ahead))
        if (!advance(text, reader))
            return ROW_FAILED;
    if (!text->ahead.start)
        return ROW_END;
    Account account = {.place = reader->lines.place};
    bool is_whole = false;
    if (!gather(text, reader, &is_whole) || text->record.failed)
        return ROW_FAILED;
    /* If the first record is short too, the columns are more likely wrong. */
    if (!is_whole && !text->ahead.start && reader->rows > 0 &&
        account.place.line == reader->lines.place.line) {
        reader->skip_cause = "cut-short";
        return NOTE(&reader->loader, account.place, "the last row is cut short, and is skipped")
                   ? ROW_SKIPPED
                   : ROW_FAILED;
    }
    RowResult result = layout_read(&text->layout, span_of(text_string(&text->record)), &account);
    result = result == ROW_READ ? respell_counts(text, &reader->spelling, &account) : result;
    if (result == ROW_READ && !note_if_unended(text, reader))
        return ROW_FAILED;
    return result == ROW_READ ? sacct_make_job(&text->ledger, reader, &account) : result;
}

static void close_text(void *self)
{
    SacctText *text = self;
    text_free(&text->header);
    text_free(&text->record);
}

const TraceFormat SACCT_TEXT_FORMAT = {.recognises = recognises,
                                       .self_size = sizeof(SacctText),
                                       .open = open_text,
                                       .read = read_text,
                                       .close = close_text};
