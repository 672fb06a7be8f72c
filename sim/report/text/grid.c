#include "sim/report/text/grid.h"

#include <string.h>

Text *grid_cell(Grid *grid)
{
    text_add(&grid->cells, "\t");
    return &grid->cells;
}

void grid_add(Grid *grid, const char *words)
{
    text_add(grid_cell(grid), words);
}

void grid_end_row(Grid *grid)
{
    text_add(&grid->cells, "\n");
}

static size_t count_characters(Span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += ((unsigned char)text.start[i] & 0xc0U) != 0x80;
    return count;
}

static bool next_row(Span *rest, Span *row)
{
    return span_split(rest, "\n", row) && span_take(row, "\t");
}

static void lay_out_row(const Grid *grid, Span row, const size_t *widths, Text *line)
{
    size_t last_alignment = strlen(grid->alignment) - 1;
    size_t owed = 0; /* spaces, which are left off at the end of a line */
    Span cell = {0};
    for (size_t column = 0; column < MAX_GRID_COLUMNS && span_split(&row, "\t", &cell); column++) {
        size_t padding = widths[column] - count_characters(cell);
        bool is_left = grid->alignment[column < last_alignment ? column : last_alignment] == 'l';
        owed += 2 + (is_left ? 0 : padding);
        if (cell.length > 0) {
            text_repeat(line, " ", owed);
            text_add_bytes(line, cell.start, cell.length);
            owed = 0;
        }
        owed += is_left ? padding : 0;
    }
}

void grid_finish(Grid *grid, Page *page, int header_rows)
{
    size_t widths[MAX_GRID_COLUMNS] = {0};
    Span rest = span_of(text_string(&grid->cells));
    for (Span row, cell; next_row(&rest, &row);)
        for (size_t column = 0; column < MAX_GRID_COLUMNS && span_split(&row, "\t", &cell);
             column++)
            if (count_characters(cell) > widths[column])
                widths[column] = count_characters(cell);

    Text line = {0};
    rest = span_of(text_string(&grid->cells));
    for (Span row; next_row(&rest, &row); header_rows--) {
        text_clear(&line);
        lay_out_row(grid, row, widths, &line);
        if (header_rows > 0)
            page_add(page, TONE_FAINT, text_string(&line));
        else
            text_add(&page->text, text_string(&line));
        text_add(&page->text, "\n");
    }
    page->text.failed |= !text_free(&line);
    page->text.failed |= !text_free(&grid->cells);
}
