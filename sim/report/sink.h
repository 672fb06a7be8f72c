/* Hands finished text to a caller's sink. */
#ifndef CHUNKSIM_SIM_REPORT_SINK_H
#define CHUNKSIM_SIM_REPORT_SINK_H

#include <chunksim/chunksim.h>

#include "model/base/error.h"

/* Writes the text and empties it. False if it is incomplete, or the sink would not take it. */
bool sink_flush(const chunksim_sink *sink, Text *text, Error *error);

/* The same, but leaves a short text to grow. */
bool sink_flush_if_full(const chunksim_sink *sink, Text *text, Error *error);

#endif
