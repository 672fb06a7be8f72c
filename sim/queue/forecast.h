/*
 * The cluster as it will be if every running job runs to its time limit and none starts.
 *
 * A forecast is a second state that follows the real one. It holds only the jobs whose deadlines
 * lie beyond its horizon, and moving the horizon costs only the jobs that it passes.
 */
#ifndef CHUNKSIM_SIM_QUEUE_FORECAST_H
#define CHUNKSIM_SIM_QUEUE_FORECAST_H

#include "model/headcount.h"
#include "sim/core/replay.h"

typedef enum {
    FORECAST_OF_NODES,
    FORECAST_OF_CPUS, /* only their total, and so at no cost for each node */
    FORECAST_KINDS,
} ForecastKind;

typedef struct {
    ForecastKind kind;
    State state;            /* of nodes */
    int64_t held_millicpus; /* of CPUs */
    TreeNode *first_held;   /* the job with the first deadline beyond the horizon, or NULL */
    Time horizon;
    const Word *scope;   /* it ignores the jobs that have none of these nodes; NULL for all */
    uint64_t changes;    /* counts the placements that it has held or given back */
    Headcount headcount; /* for the job that is tried on it */
} Forecast;

/* The running jobs by deadline, and the forecasts made from them. Zeroed, it is ready. */
typedef struct {
    Tree running;
    /* Not yet in `running` or a forecast. Where the queue seldom looks ahead, most never are. */
    VECTOR(Job *) unfiled;
    VECTOR(Forecast *) forecasts;
    int64_t running_millicpus; /* of all jobs, filed or not */
} Outlook;

/* A job without a limit counts as having this one, so that older ones are expected to end first. */
#define ENDLESS ((Time)1 << 58)

static inline Time deadline_of(Time start, Time limit)
{
    return start + min_i64(limit, ENDLESS);
}

/* The job that a node of an outlook's `running` is part of. */
static inline const Job *outlook_job(const TreeNode *node)
{
    return (const Job *)((const char *)node - offsetof(Job, by_deadline));
}

/* For a queue's observer. Their `self` must begin with an Outlook. */
Hook outlook_job_starting, outlook_job_stopping;
void outlook_node_changed(void *self, Replay *replay, uint32_t node);

/* Files one job that has started, and returns it; NULL once all are. Do that before a forecast. */
const Job *outlook_file_job(Outlook *outlook);

/* Whether a running job has been filed. */
static inline bool outlook_has_filed(const Job *job)
{
    return job->unfiled_at == NONE;
}

/* The first deadline of the jobs that are filed, or NEVER. */
static inline Time outlook_first_deadline(const Outlook *outlook)
{
    const TreeNode *first = outlook->running.end[BEFORE];
    return first ? first->key.major : NEVER;
}

/* The same after a time. */
Time outlook_next_deadline(const Outlook *outlook, Time after);

/* A new forecast that lasts as long as the replay. `scope` may be NULL. NULL without memory. */
Forecast *outlook_add_forecast(Outlook *outlook, Replay *replay, ForecastKind kind,
                               const Word *scope);

/* Takes what a placement holds out of the forecast, or gives it back if `is_held` is false. */
void forecast_hold(Forecast *forecast, const Placement *placement, bool is_held);

/* Moves the horizon to a time. */
void forecast_move(Forecast *forecast, const Outlook *outlook, Time horizon);

/* Moves a forecast of CPUs to the first deadline after which at most so many are still held. */
void forecast_move_until_held(Forecast *forecast, const Outlook *outlook, int64_t most_millicpus);

/* The first deadline beyond the horizon, or NEVER. */
Time forecast_next_deadline(const Forecast *forecast);

/* The last deadline before the horizon, or -1. */
Time forecast_previous_deadline(const Forecast *forecast, const Outlook *outlook);

#endif
