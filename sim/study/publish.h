/* Turns the library's own results into those of the public interface. */
#ifndef CHUNKSIM_SIM_STUDY_PUBLISH_H
#define CHUNKSIM_SIM_STUDY_PUBLISH_H

#include <chunksim/chunksim.h>

#include "model/base/error.h"

/* Converts an error, unless `published` is NULL, and returns its status. */
chunksim_status error_publish(const Error *error, chunksim_error *published);

/* Returns `succeeded`, and converts the error if that is false. */
bool result_publish(bool succeeded, const Error *error, chunksim_error *published);

/* Returns the status of a study that ran to its end, and passes it on with these words. */
chunksim_status finding_publish(chunksim_status status, const char *words,
                                chunksim_error *published);

/* Fails unless there is a report to write, and the format is one that reports have. */
bool report_check(bool exists, chunksim_format format, Error *error);

#endif
