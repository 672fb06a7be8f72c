/* Rebuilds a job's request from its record, and from its SubmitLine where it has one. */
#ifndef CHUNKSIM_SIM_INPUT_SACCT_REQUEST_H
#define CHUNKSIM_SIM_INPUT_SACCT_REQUEST_H

#include "sim/input/sacct/resources.h"

/* What had to be assumed or left out. */
typedef struct {
    bool is_form_assumed; /* it has GPUs, and nothing shows with which option it asked for them */
    bool is_line_unread;
    bool is_resource_left_out;
    bool is_partition_unknown, is_reservation_unknown;
} RequestFindings;

/* Sets the request and the amounts of the reader's job. */
RowResult sacct_read_request(TraceReader *reader, const Account *account,
                             RequestFindings *findings);

#endif
