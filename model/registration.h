/* What follows when a node reports its hardware, and reports less than it is configured with. */
#ifndef CHUNKSIM_MODEL_REGISTRATION_H
#define CHUNKSIM_MODEL_REGISTRATION_H

#include "model/hardware.h"

/* What a node lacks of its configured hardware. The GPUs that it lacks are its highest. */
typedef struct {
    uint32_t cpus, gpus;
    int64_t memory;
} Shortfall;

/* Slurm's FastSchedule. */
typedef enum {
    TRUST_REPORT, /* a short node is scheduled on what it reported */
    DRAIN_IF_SHORT,
    TRUST_CONFIGURATION, /* only too few GPUs drain it */
} Trust;

static inline bool shortfall_is_none(const Shortfall *shortfall)
{
    return shortfall->cpus == 0 && shortfall->gpus == 0 && shortfall->memory == 0;
}

/* Appends Slurm's reason for draining a node with this shortfall, if it would drain it. */
void registration_judge(const Hardware *hardware, const Shortfall *shortfall, Trust trust,
                        Text *reason);

#endif
