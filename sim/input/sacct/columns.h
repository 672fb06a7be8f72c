/* The columns of sacct, and one accounting record as the text of each. */
#ifndef CHUNKSIM_SIM_INPUT_SACCT_COLUMNS_H
#define CHUNKSIM_SIM_INPUT_SACCT_COLUMNS_H

#include <string.h>

#include "model/base/error.h"
#include "model/base/numbers.h"

/* For messages: the command that gives all that is read. */
#define SACCT_COMMAND                                                                     \
    "sacct -a -X -P -o JobID,User,Partition,Submit,Eligible,Start,End,Elapsed,Timelimit," \
    "ReqTRES,AllocTRES,Constraints,Reservation,State,SubmitLine"

typedef enum {
    SACCT_JOB_ID,
    SACCT_JOB_ID_RAW,
    SACCT_USER,
    SACCT_PARTITION,
    SACCT_SUBMIT,
    SACCT_ELIGIBLE,
    SACCT_START,
    SACCT_END,
    SACCT_ELAPSED,
    SACCT_ELAPSED_RAW,
    SACCT_LIMIT,
    SACCT_LIMIT_RAW,
    SACCT_NODES,
    SACCT_REQ_NODES,
    SACCT_CPUS,
    SACCT_REQ_CPUS,
    SACCT_REQ_MEM,
    SACCT_REQ_TRES,
    SACCT_ALLOC_TRES,
    SACCT_NODE_LIST,
    SACCT_CONSTRAINTS,
    SACCT_RESERVATION,
    SACCT_STATE,
    SACCT_SUBMIT_LINE,
    SACCT_UNREAD, /* any other; also the number of those above */
} SacctColumn;

/* What a column's values look like, which tells where a field ends when nothing is escaped. */
typedef enum {
    LOOKS_EMPTY, /* what follows the last delimiter of --parsable */
    LOOKS_ID,
    LOOKS_DATE,
    LOOKS_NUMBER, /* or a length of time, or a size */
    LOOKS_WORD,
    LOOKS_LIST, /* may hold commas */
    LOOKS_TRES,
    LOOKS_FEATURES,
    LOOKS_TEXT,
    LOOKS_LINES,
} Looks;

typedef struct {
    const char *name;
    SacctColumn column;
    Looks looks;
} Heading;

typedef struct {
    Place place;
    Span fields[SACCT_UNREAD]; /* trimmed; `start` is NULL for a column that the file lacks */
    bool is_cut[SACCT_UNREAD]; /* to the width of its column */
} Account;

/* The heading with this name, in any letter case and with or without a width ("JobID%20"). */
Heading sacct_heading(Span name);

/* The column's usual name. */
const char *sacct_column_name(SacctColumn column);

/* Whether a field is empty, or one of sacct's words for a value that it does not have. */
bool sacct_is_unset(Span field);

/* Whether a column could hold this field, which may be empty unless it is an ID. */
bool sacct_looks_like(Span field, Looks looks);

static inline bool span_has(Span span, char c)
{
    return span.length > 0 && memchr(span.start, c, span.length);
}

#endif
