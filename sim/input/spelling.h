/*
 * How a table spells its numbers and dates. "1,024" and "02/03/2026" can each be read in two ways,
 * which other rows usually settle. Only a file that has such a value is read ahead for them.
 */
#ifndef CHUNKSIM_SIM_INPUT_SPELLING_H
#define CHUNKSIM_SIM_INPUT_SPELLING_H

#include "model/base/dates.h"
#include "sim/input/table.h"

/* What the user says of a trace's dates. The first three are the DateOrders. */
typedef enum {
    DATES_DAY_FIRST,
    DATES_MONTH_FIRST,
    DATES_YEAR_FIRST,
    DATES_SERIAL,  /* numbers are a spreadsheet's count of days */
    DATES_SECONDS, /* they are not, though they look it */
    DATES_UNSTATED,
} DateForm;

/* The names of the forms that can be stated, and then NULL. */
extern const char *const DATE_FORMS[];

typedef enum { HOLDS_TEXT, HOLDS_COUNTS, HOLDS_NUMBERS, HOLDS_DATES } Holding;

typedef struct {
    const InputFile *file;
    TableHeader header;
    Loader *loader;
    VECTOR(Holding) holdings; /* by field */

    char decimal_mark;   /* 0 until a number shows it */
    char likely_mark;    /* should none show it */
    bool has_thousands;  /* were found by it, and have had their note */
    bool is_mark_sought; /* in the rows ahead */

    DateForm form;
    uint32_t orders;                          /* that the dates so far leave open */
    bool has_fine_serials, has_other_numbers; /* in the columns of dates */
} Spelling;

/* A field being read, with what a message says of it. */
typedef struct {
    Place place;
    const char *column;
    Span text;
} TableCell;

/* Room for a number that has been rewritten. */
typedef char PlainNumber[64];

/* The spelling of a file of which no row has been read. */
Spelling spelling_begin(const InputFile *file, TableHeader header, Loader *loader, DateForm form);

/* Says what the next column holds. False when memory runs out. */
bool spelling_add_column(Spelling *spelling, Holding holding);

/*
 * Sets `*number` to the cell's text, or to a copy in `plain` with a decimal point and no marks
 * between thousands. Text that is no number is left for its parser to refuse.
 */
RowResult spelling_read_number(Spelling *spelling, const TableCell *cell, PlainNumber plain,
                               Span *number);

/* Reads a date. If the cell holds something else, such as seconds, `*date` is NEVER. */
RowResult spelling_read_date(Spelling *spelling, const TableCell *cell, Time *date);

/* Whether a number in a column of dates is surely no date, so that it need not be asked about. */
static inline bool spelling_has_seconds(const Spelling *spelling)
{
    return spelling->form == DATES_SECONDS;
}

/* Whether a point is known to be the decimal mark, so that "1.024" need not be asked about. */
static inline bool spelling_has_points(const Spelling *spelling)
{
    return spelling->decimal_mark == '.';
}

#endif
