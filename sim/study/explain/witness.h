/* Watches one job through a replay, and keeps what explains its fate. */
#ifndef CHUNKSIM_SIM_STUDY_EXPLAIN_WITNESS_H
#define CHUNKSIM_SIM_STUDY_EXPLAIN_WITNESS_H

#include <jansson.h>

#include "sim/core/replay.h"

/* A job that ended while the watched one waited. */
typedef struct {
    const char *name;
    Time end;
    NodeList nodes;
} Departure;

/* Start with only `name` set. Drop `account` when done. */
typedef struct {
    const char *name;
    Job *job; /* from its arrival until it retires */
    VECTOR(Departure) departures;
    uint64_t looks;     /* at the cluster while it waited... */
    Time looked_at;     /* ...last at this time... */
    int64_t idle_milli; /* ...when so many thousandths of a GPU were free */
    bool looks_again;   /* in a second replay, only for the scene at `looked_at` */
    const char *task;   /* the first array task whose name begins with `name`, or NULL */
    bool has_twin;      /* a later job has the same name */
    json_t *account;    /* NULL until it arrives; docs/commands.md describes it */

    Reason hold; /* as it was at `held_since` */
    Time held_since;
    Time held[REASON_COUNT];
} Witness;

/* Its `self` is a Witness. */
extern const Observer WITNESS_OBSERVER;

/* Whether the account has an earlier scene than the one that says most, to spare time. */
bool witness_missed_scene(const Witness *witness);

/* Call it after the replay. A job that never arrived is an error. */
bool witness_finish(Witness *witness, Replay *replay);

#endif
