/* Shows a decision, which is {"at", "job"} with "placement" or "rejected", to people. */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_DECISION_H
#define CHUNKSIM_SIM_REPORT_TEXT_DECISION_H

#include <jansson.h>

#include "sim/core/replay.h"

/* Whether a value has the form of a decision. */
bool decision_is_sound(const json_t *decision);

/* Appends a line for a decision, and one for that made in its place. Either may be NULL. */
void decision_describe_change(Text *out, const json_t *was, const json_t *now);

/*
 * Appends pictures of the nodes on which two placements differ: that of `job`, which is about to
 * be taken, and that of the `old` decision. Either may be NULL.
 */
void decision_draw_nodes(Text *out, const Replay *replay, const Job *job, const json_t *old);

#endif
