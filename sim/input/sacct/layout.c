#include "sim/input/sacct/layout.h"

#include "model/base/units.h"

/* The length of the quoted field that `text` begins with, or 0. Quotes inside it are doubled. */
static size_t quoted_length(Span text)
{
    if (text.length == 0 || text.start[0] != '"')
        return 0;
    for (size_t i = 1; i < text.length; i++)
        if (text.start[i] == '"' && (++i == text.length || text.start[i] != '"'))
            return i;
    return 0;
}

static bool cut(Layout *layout, Span text, bool heeds_quotes)
{
    size_t width = strlen(layout->delimiter);
    size_t from = 0;
    layout->pieces.count = 0;
    for (size_t i = 0; i + width <= text.length; i++) {
        if (heeds_quotes && i == from)
            i += quoted_length(span_after(text, i));
        if (i < from || i + width > text.length || text.start[i] != layout->delimiter[0] ||
            memcmp(text.start + i, layout->delimiter, width) != 0)
            continue;
        if (!VECTOR_PUSH(layout->loader->arena, &layout->pieces,
                         (Span){text.start + from, i - from}))
            return false;
        from = i + width;
    }
    return VECTOR_PUSH(layout->loader->arena, &layout->pieces, span_after(text, from));
}

bool layout_cut(Layout *layout, Span text)
{
    bool has_quotes = span_has(text, '"');
    return cut(layout, text, has_quotes) &&
           (!has_quotes || layout->pieces.count == layout->slots.count || cut(layout, text, false));
}

static bool add_slot(Layout *layout, Span name, size_t from, size_t width)
{
    return VECTOR_PUSH(layout->loader->arena, &layout->slots,
                       (Slot){sacct_heading(name), from, width});
}

static Span cell_of(Span line, size_t from, size_t width)
{
    line = span_after(line, from < line.length ? from : line.length);
    return (Span){line.start, width < line.length ? width : line.length};
}

static bool is_in_name(char c)
{
    return is_digit(c) || is_letter(c) || c == '_' || c == '"';
}

static bool is_between_names(char c)
{
    return !is_in_name(c);
}

/* Spaces set names apart only where nothing else does, since a person may write "Job ID". */
static Span find_delimiter(Span header)
{
    Span found = span_of("");
    for (Span rest = span_trim(header); rest.length > 0;) {
        span_take_while(&rest, is_in_name);
        Span gap = span_take_while(&rest, is_between_names);
        if (span_trim(gap).length > 0)
            return span_trim(gap);
        if (span_has(gap, '\t'))
            return span_of("\t");
        found = found.length > 0 ? found : gap;
    }
    return found;
}

bool layout_from_header(Layout *layout, Span header, Span below)
{
    layout->slots.count = 0;
    memset(layout->delimiter, 0, sizeof layout->delimiter);
    Span rest = below;
    if (span_take(&rest, "--")) {
        rest = below;
        for (Span rule; span_next_word(&rest, " ", &rule);) {
            size_t from = (size_t)(rule.start - below.start);
            if (!add_slot(layout, cell_of(header, from, rule.length), from, rule.length))
                return false;
        }
        return true;
    }
    Span gap = find_delimiter(header);
    memcpy(layout->delimiter, gap.start,
           gap.length < sizeof layout->delimiter ? gap.length : sizeof layout->delimiter - 1);
    if (layout_is_table(layout))
        return true;
    bool ok = layout_cut(layout, header);
    for (size_t i = 0; ok && i < layout->pieces.count; i++)
        ok = add_slot(layout, layout->pieces.items[i], 0, 0);
    return ok;
}

static bool add_listed_slots(Layout *layout, Span columns)
{
    size_t from = 0;
    for (Span suffix; span_next_word(&columns, ",", &suffix);) {
        Span name = {0};
        int64_t width = 0;
        span_split(&suffix, "%", &name);
        if (!suffix.start || !parse_digits(suffix, MAX_LINE, &width))
            width = 0;
        if (!add_slot(layout, name, from, (size_t)width))
            return false;
        from += (size_t)width + 1;
    }
    return true;
}

bool layout_from_list(Layout *layout, Span columns, Span record)
{
    static const char *const DELIMITERS[] = {"|#", "|", "\t", ";", "^", "~", "@", "#", "!", ","};
    if (!add_listed_slots(layout, columns))
        return false;
    for (size_t i = 0; i < COUNT_OF(DELIMITERS); i++) {
        memcpy(layout->delimiter, DELIMITERS[i], strlen(DELIMITERS[i]) + 1);
        if (!layout_cut(layout, record))
            return false;
        size_t count = layout->pieces.count;
        if (count > layout->slots.count && layout->pieces.items[count - 1].length == 0)
            return add_slot(layout, span_of(""), 0, 0);
        if (count >= layout->slots.count)
            return true;
    }
    bool has_widths = true;
    for (size_t i = 0; i < layout->slots.count; i++)
        has_widths &= layout->slots.items[i].width > 0;
    layout->delimiter[0] = has_widths ? '\0' : '|';
    return true;
}

bool layout_has(const Layout *layout, SacctColumn column)
{
    for (size_t i = 0; i < layout->slots.count; i++)
        if (layout->slots.items[i].heading.column == column)
            return true;
    return false;
}

/* A field as it was before a spreadsheet quoted it. There is room for the whole record. */
static Span unquote(Layout *layout, Span field)
{
    if (field.length == 0 || quoted_length(field) != field.length)
        return field;
    char *start = layout->unquoted.items + layout->unquoted.count;
    size_t length = 0;
    for (size_t i = 1; i + 1 < field.length; i += field.start[i] == '"' ? 2 : 1)
        start[length++] = field.start[i];
    layout->unquoted.count += length;
    return span_trim((Span){start, length});
}

/* Of a column that is there twice, the first counts. */
static void set_field(Account *account, const Slot *slot, Span field)
{
    SacctColumn column = slot->heading.column;
    if (column != SACCT_UNREAD && !account->fields[column].start)
        account->fields[column] = span_trim(field);
}

static RowResult read_cells(const Layout *layout, Span line, Account *account)
{
    for (size_t i = 0; i < layout->slots.count; i++) {
        const Slot *slot = &layout->slots.items[i];
        if (span_trim(cell_of(line, slot->from + slot->width, 1)).length > 0) {
            error_set(layout->loader->error, FAULT_INPUT, account->place,
                      "the row does not line up with the columns of the table");
            return ROW_BAD;
        }
        Span cell = span_trim(cell_of(line, slot->from, slot->width));
        SacctColumn column = slot->heading.column;
        if (column != SACCT_UNREAD && !account->fields[column].start)
            account->is_cut[column] =
                cell.length == slot->width && cell.start[cell.length - 1] == '+';
        set_field(account, slot, cell);
    }
    return ROW_READ;
}

static bool may_hold_delimiter(const Layout *layout, Looks looks)
{
    if (looks >= LOOKS_TEXT || strcmp(layout->delimiter, ",") == 0)
        return looks >= LOOKS_LIST || looks == LOOKS_ID;
    return looks == LOOKS_FEATURES && strcmp(layout->delimiter, "|") == 0;
}

static size_t surplus_of(const Layout *layout)
{
    return layout->pieces.count - layout->slots.count;
}

/* A slot's field, if so many surplus pieces are taken before it, and so many by its end. */
static Span field_of(const Layout *layout, size_t slot, size_t before, size_t after)
{
    Span first = layout->pieces.items[slot + before];
    Span last = layout->pieces.items[slot + after];
    return (Span){first.start, (size_t)(last.start - first.start) + last.length};
}

static bool may_take(const Layout *layout, size_t slot, size_t before, size_t after)
{
    Looks looks = layout->slots.items[slot].heading.looks;
    return layout->can_end.items[(slot + 1) * (surplus_of(layout) + 1) + after] &&
           (after == before || may_hold_delimiter(layout, looks)) &&
           sacct_looks_like(span_trim(field_of(layout, slot, before, after)), looks);
}

/* Works back from the last slot, to find from where the rest of the record can be read. */
bool layout_fit(Layout *layout, bool *fits)
{
    *fits = false;
    if (layout->pieces.count < layout->slots.count || surplus_of(layout) > MAX_SACCT_SURPLUS)
        return true;
    size_t width = surplus_of(layout) + 1;
    size_t size = (layout->slots.count + 1) * width;
    if (!VECTOR_RESERVE(layout->loader->arena, &layout->can_end, size))
        return false;
    memset(layout->can_end.items, 0, size * sizeof(bool));
    layout->can_end.items[size - 1] = true;
    for (size_t slot = layout->slots.count; slot-- > 0;) {
        for (size_t before = 0; before < width; before++) {
            bool *can_end = &layout->can_end.items[slot * width + before];
            for (size_t after = before; !*can_end && after < width; after++)
                *can_end = may_take(layout, slot, before, after);
        }
    }
    *fits = layout->can_end.items[0];
    return true;
}

/* Only a pending job lists several partitions, so a comma is likelier in the name before. */
static bool precedes_partitions(const Layout *layout, size_t slot)
{
    return slot + 1 < layout->slots.count && may_hold_delimiter(layout, LOOKS_LIST) &&
           layout->slots.items[slot + 1].heading.column == SACCT_PARTITION;
}

static void share_out(const Layout *layout, bool favours_first, Account *account)
{
    size_t before = 0;
    for (size_t slot = 0; slot < layout->slots.count; slot++) {
        bool takes_most = favours_first || precedes_partitions(layout, slot);
        size_t after = takes_most ? surplus_of(layout) : before;
        while (!may_take(layout, slot, before, after))
            after = takes_most ? after - 1 : after + 1;
        set_field(account, &layout->slots.items[slot], field_of(layout, slot, before, after));
        before = after;
    }
}

/* sacct escapes nothing, so surplus pieces go where they leave every column looking right. */
static RowResult read_with_surplus(Layout *layout, Account *account)
{
    Account other = *account;
    share_out(layout, false, account);
    share_out(layout, true, &other);
    for (SacctColumn column = 0; column < SACCT_UNREAD; column++)
        if (account->fields[column].start != other.fields[column].start &&
            !NOTE(layout->loader, (Place){.file = account->place.file},
                  "some rows hold '%s' inside a field and can be read in two ways; the later "
                  "column gets it. Give sacct another --delimiter to be sure",
                  layout->delimiter))
            return ROW_FAILED;
    return ROW_READ;
}

static RowResult read_fields(Layout *layout, Span text, Account *account)
{
    if (layout_is_table(layout))
        return read_cells(layout, text, account);
    if (!layout_cut(layout, text))
        return ROW_FAILED;
    if (layout->pieces.count == layout->slots.count) {
        for (size_t i = 0; i < layout->slots.count; i++)
            set_field(account, &layout->slots.items[i], layout->pieces.items[i]);
        return ROW_READ;
    }
    bool fits = false;
    if (!layout_fit(layout, &fits))
        return ROW_FAILED;
    if (fits)
        return read_with_surplus(layout, account);
    error_set(layout->loader->error, FAULT_INPUT, account->place,
              "the row has %zu field%s, but there are %zu columns", layout->pieces.count,
              plural_ending(layout->pieces.count), layout->slots.count);
    return ROW_BAD;
}

RowResult layout_read(Layout *layout, Span text, Account *account)
{
    RowResult result = read_fields(layout, text, account);
    layout->unquoted.count = 0;
    if (!VECTOR_RESERVE(layout->loader->arena, &layout->unquoted, text.length + 1))
        return ROW_FAILED;
    for (SacctColumn column = 0; column < SACCT_UNREAD; column++)
        account->fields[column] = unquote(layout, account->fields[column]);
    return result;
}
