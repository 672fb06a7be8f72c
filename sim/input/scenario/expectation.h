/* What a scenario expects, with each wanted value written the one way that an observed one is. */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_EXPECTATION_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_EXPECTATION_H

#include "sim/input/values.h"

typedef enum { ABOUT_JOB, ABOUT_NODE, ABOUT_METRIC } Subject;

typedef enum {
    FIELD_JOB_STATE,
    FIELD_START,
    FIELD_END,
    FIELD_NODES,
    FIELD_GPUS, /* these three are about one node of a job, or each */
    FIELD_VISIBLE_DEVICES,
    FIELD_CPUS,
    FIELD_REASON,
    FIELD_RULE,
    FIELD_NODE_STATE,
    FIELD_FEATURES,
    FIELD_GRES_CHUNKS,
    FIELD_MIN,
    FIELD_MAX,
    FIELD_EQUALS,
} Field;

typedef struct {
    Place place;
    Time at; /* NEVER: when the run ends */
    Subject subject;
    const char *name; /* of the job, node or metric */
    uint32_t watch;   /* of the job */
    uint32_t node;    /* the subject, or the job's node that is meant; NONE for each */

    Field field;
    const char *key;
    Strings wanted; /* any one of them; empty if a number is wanted */
    double number;
    size_t order; /* in the file */
} Expectation;

#endif
