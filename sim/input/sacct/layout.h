/* How the fields of sacct's text lie in a record: between delimiters, or in a table's columns. */
#ifndef CHUNKSIM_SIM_INPUT_SACCT_LAYOUT_H
#define CHUNKSIM_SIM_INPUT_SACCT_LAYOUT_H

#include "sim/input/sacct/columns.h"
#include "sim/input/table.h"

typedef struct {
    Heading heading;
    size_t from, width; /* in a table */
} Slot;

/* Start with only `loader` set. */
typedef struct {
    Loader *loader;
    VECTOR(Slot) slots;
    char delimiter[16]; /* empty for a table */

    VECTOR(Span) pieces;   /* of the text that was last cut */
    VECTOR(char) unquoted; /* the fields of the last record that were in quotes */
    VECTOR(bool) can_end;  /* by slot and by surplus pieces taken before it */
} Layout;

/*
 * Cuts text at every delimiter, into `pieces`; but not inside a spreadsheet's quotes, if that gives
 * a piece for each column. False when memory runs out.
 */
bool layout_cut(Layout *layout, Span text);

/* Learns the layout from a header and the line below it. False when memory runs out. */
bool layout_from_header(Layout *layout, Span header, Span below);

/*
 * Learns the layout from a list of columns and the first record. If that has no delimiter that
 * fits, it is a table's if each column has a width ("JobID%20"), or else bars are assumed. False
 * when memory runs out.
 */
bool layout_from_list(Layout *layout, Span columns, Span record);

/* Whether the layout has this column. */
bool layout_has(const Layout *layout, SacctColumn column);

/* Finds whether `pieces` can be shared out so that all columns look right. False without memory. */
bool layout_fit(Layout *layout, bool *fits);

/* Sets the fields of `account`, whose place is set, from a record's text. */
RowResult layout_read(Layout *layout, Span text, Account *account);

static inline bool layout_is_table(const Layout *layout)
{
    return layout->delimiter[0] == '\0';
}

#endif
