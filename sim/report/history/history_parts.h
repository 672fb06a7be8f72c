/* The parts of a History. In their JSON, times are seconds since the first arrival. */
#ifndef CHUNKSIM_SIM_REPORT_HISTORY_HISTORY_PARTS_H
#define CHUNKSIM_SIM_REPORT_HISTORY_HISTORY_PARTS_H

#include <jansson.h>

#include "sim/core/replay.h"
#include "sim/report/history/strips.h"

/* Jobs are grouped by their GPUs: 0, 1, 2, 3-4, 5-8, and more. */
enum { SIZE_CLASSES = 6 };

static inline uint32_t size_class_of(const Job *job)
{
    uint32_t gpus = job->placement.gpus;
    return gpus <= 2 ? gpus : min_u32(word_highest(gpus - 1) + 2, SIZE_CLASSES - 1);
}

/* ---- Levels: what is in use, idle and waiting, over time ---- */

enum { MOST_LEVEL_SIZES = 8 };

typedef enum {
    LEVEL_GPU_MILLI,
    LEVEL_MILLICPUS,
    LEVEL_QUEUE,
    LEVEL_IDLE_MILLI,
    LEVEL_UNUSABLE_MILLI, /* the first of one for each size */
    LEVEL_COUNT = LEVEL_UNUSABLE_MILLI + MOST_LEVEL_SIZES
} Level;

typedef struct {
    Strips strips;
    int64_t current[LEVEL_COUNT];
    int64_t settled[LEVEL_COUNT]; /* as they have been... */
    Time since;                   /* ...from this time on */
    uint32_t sizes[MOST_LEVEL_SIZES], size_count;
    NodeList changing; /* nodes that are left out of `current` until the instant settles */
    Word *is_changing;
    VECTOR(bool) is_queued; /* by job slot */
} Levels;

/* Begins with the cluster as it is. False when memory runs out. */
bool levels_init(Levels *levels, Replay *replay);

/* To be called before a node changes. */
void levels_touch_node(Levels *levels, const Replay *replay, uint32_t node);

/* To be called before a job takes its placement (`sign` 1) or releases it (-1). */
void levels_move_job(Levels *levels, const Replay *replay, const Job *job, int64_t sign);

/* Records whether a job is in the queue. False when memory runs out. */
bool levels_set_queued(Levels *levels, Arena *arena, const Job *job, bool is_queued);

/* To be called when an instant has settled. */
void levels_settle(Levels *levels, const Replay *replay);

/*
 * {"step", "gpus", "cpus", "queue", "idle", "unusable": {SIZE: ...}}, each but the first with a
 * mean count for each column. NULL when memory runs out.
 */
json_t *levels_json(Levels *levels, const Replay *replay);

/* ---- Occupancy: which GPUs were held when, and by jobs of what size ---- */

typedef struct {
    uint32_t first_node, last_node;
    uint32_t gpus;
} OccupancyRow;

typedef struct {
    Strips strips; /* for each row, one for each size class that has GPUs */
    VECTOR(OccupancyRow) rows;
    uint32_t *row_of; /* by node; its first, if each GPU has a row */
    bool is_by_gpu;
} Occupancy;

/* Gives a row to each GPU or, if those are too many, to runs of nodes. False without memory. */
bool occupancy_init(Occupancy *occupancy, const Replay *replay);

/* Books a job's GPUs from when it was placed until now. */
void occupancy_add(Occupancy *occupancy, const Replay *replay, const Job *job);

/*
 * {"step", "by_gpu", "rows": [{"first", "last", "gpu", "cells"}]}. A cell is a base-64 digit: 11
 * times (the size class that held most, less 1), plus the tenths of the GPU time that were held.
 * NULL when memory runs out.
 */
json_t *occupancy_json(Occupancy *occupancy, const Replay *replay);

/* ---- Waits: their distribution, and the longest ---- */

enum { WAIT_MARKS = 128, LONGEST_WAITS = 10, SHOWN_NAME = 120 };

typedef struct {
    char name[SHOWN_NAME + sizeof "..."];
    uint32_t gpus;
    Time submit, wait;
    Cause cause; /* of most of the wait */
} LongWait;

/* Zeroed, it is empty. */
typedef struct {
    int64_t passed[SIZE_CLASSES][WAIT_MARKS + 1]; /* jobs, by how many marks their wait passed */
    LongWait longest[LONGEST_WAITS];              /* longest first; unused ones have no wait */
} WaitHistory;

/* Adds the wait of a job that started. */
void wait_history_add(WaitHistory *waits, const Replay *replay, const Job *job);

/*
 * {"marks", "by_class": [{"jobs", "longer"}], "longest": [{"job", "gpus", "submit", "wait",
 * "cause"}]}, where "longer" counts the jobs that waited longer than each mark. NULL without
 * memory.
 */
json_t *wait_history_json(const WaitHistory *waits);

#endif
