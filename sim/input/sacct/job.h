/* Turns an accounting record into a job, whichever form it was written in. */
#ifndef CHUNKSIM_SIM_INPUT_SACCT_JOB_H
#define CHUNKSIM_SIM_INPUT_SACCT_JOB_H

#include "sim/input/sacct/columns.h"
#include "sim/input/trace/trace.h"

/* What a reading remembers from record to record. Zeroed, it is empty. */
typedef struct {
    Interner runs;            /* each name with its dates, to know a row that comes again */
    Interner names;           /* of the jobs so far... */
    VECTOR(uint32_t) repeats; /* ...and how often each has run */
    int64_t last_number;      /* that begins the ID of the last row that was no step */
    uint32_t noted;           /* the Remarks that have been made */
} Ledger;

/* Sets the reader's job, or the cause for which the record gives none. */
RowResult sacct_make_job(Ledger *ledger, TraceReader *reader, const Account *account);

#endif
