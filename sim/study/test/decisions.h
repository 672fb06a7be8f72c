/*
 * Follows a replay's starts and rejections. It lists the first ones, and sums up the rest in a
 * bounded number of checkpoints. Given a baseline, it also finds where the replay leaves that.
 */
#ifndef CHUNKSIM_SIM_STUDY_TEST_DECISIONS_H
#define CHUNKSIM_SIM_STUDY_TEST_DECISIONS_H

#include <jansson.h>

#include "sim/core/replay.h"

enum { MOST_CHECKPOINTS = 128 };

typedef struct {
    uint64_t count; /* of decisions so far */
    Time at;        /* of the last of them */
    uint64_t hash;  /* of them all */
} Checkpoint;

/* Start with only `old_listed` and `old_checkpoints` set, or neither. */
typedef struct {
    const json_t *old_listed, *old_checkpoints;

    Checkpoint now;
    json_t *listed;
    size_t listed_weight;
    Checkpoint checkpoints[MOST_CHECKPOINTS];
    size_t checkpoint_count;
    uint32_t thinnings; /* each has doubled the distance between checkpoints */

    size_t checkpoints_passed; /* of the old ones */
    bool has_diverged;
    const json_t *was; /* the old decision that was not made, if it is listed */
    json_t *instead;   /* the decision made in its place, or later on its job */
    Text heading, pictures;
} Decisions;

/* Its `self` is a Decisions. */
extern const Observer DECISIONS_OBSERVER;

/* Sets a baseline's "decisions" and "checkpoints". False when memory runs out. */
bool decisions_store(const Decisions *decisions, json_t *baseline);

/* Whether a baseline's "decisions" and "checkpoints" have the form that is stored. */
bool decisions_are_sound(const json_t *listed, const json_t *checkpoints);

/* After the replay: whether it made the old decisions. If not, appends the first difference. */
bool decisions_compare(Decisions *decisions, Text *out);

/* Frees what it holds, but not the old decisions. */
void decisions_free(Decisions *decisions);

#endif
