/* Writes a record for each job and step as it retires: JSON lines, or CSV. */
#ifndef CHUNKSIM_SIM_REPORT_STREAMS_JOB_RECORDS_H
#define CHUNKSIM_SIM_REPORT_STREAMS_JOB_RECORDS_H

#include "sim/core/replay.h"
#include "sim/report/sink.h"

/* Start with only `sink` and `is_csv` set. */
typedef struct {
    chunksim_sink sink;
    bool is_csv;
    bool has_header;
    Text pending, field;
    const Span *labels; /* by node, how its part of a placement begins; in the replay's arena */
} JobRecords;

/* Its `self` is a JobRecords. */
extern const Observer JOB_RECORDS_OBSERVER;

/* Writes what is left once the replay has finished. */
bool job_records_finish(JobRecords *records, Error *error);

/* Frees what the writer holds. */
void job_records_free(JobRecords *records);

#endif
