/* Replays a specimen, and says what went wrong in it. */
#ifndef CHUNKSIM_SIM_STUDY_HUNT_EXAMINE_H
#define CHUNKSIM_SIM_STUDY_HUNT_EXAMINE_H

#include "sim/study/hunt/specimen.h"
#include "sim/study/setup.h"

typedef enum {
    FOUND_NOTHING,
    FOUND_LOSS,    /* a job waits that the other allocator starts */
    FOUND_REFUSAL, /* a job waits that has a legal placement */
    FOUND_FAULT,   /* the allocator broke a rule, failed, crashed or hung */
    FOUND_ERROR,   /* the hunt itself cannot go on */
} FindingKind;

typedef struct {
    FindingKind kind;
    uint32_t job; /* of a loss or a refusal, counted from 0 */
    Time at;
    Error error; /* of a fault or an error */
} Finding;

/* One allocator, with the rest of a setup. */
typedef struct {
    ScenarioInputs inputs;
    bool is_isolated; /* it is a plug-in, so each replay has a process of its own to crash */
} Contestant;

/* Examines a specimen under `subject`, and against `rival` unless that is NULL. */
void examine(const Specimen *specimen, const Contestant *subject, const Contestant *rival,
             Finding *finding);

#endif
