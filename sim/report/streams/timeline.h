/* Writes Chrome trace JSON as jobs stop: a process for each node, and a thread for each GPU. */
#ifndef CHUNKSIM_SIM_REPORT_STREAMS_TIMELINE_H
#define CHUNKSIM_SIM_REPORT_STREAMS_TIMELINE_H

#include "sim/core/replay.h"
#include "sim/report/sink.h"

/* Start with only `sink` set. */
typedef struct {
    chunksim_sink sink;
    bool has_events, has_left_out_jobs;
    Text pending, slice;
} Timeline;

/* Its `self` is a Timeline. */
extern const Observer TIMELINE_OBSERVER;

/* Writes what is left, once the replay has finished. */
bool timeline_finish(Timeline *timeline, Replay *replay);

/* Frees what the writer holds. */
void timeline_free(Timeline *timeline);

#endif
