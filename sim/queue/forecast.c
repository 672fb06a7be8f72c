#include "sim/queue/forecast.h"

static void hold_nodes(Forecast *forecast, const Placement *placement, bool is_held)
{
    if (forecast->scope && !placement_touches(placement, forecast->scope))
        return;
    forecast->changes++;
    if (headcount_is_kept(&forecast->headcount))
        headcount_apply(&forecast->headcount, &forecast->state, placement, is_held);
    else if (is_held)
        state_take(&forecast->state, placement);
    else
        state_release(&forecast->state, placement);
}

/* Whether a job lies beyond the horizon goes either way at random, so CPUs take no branch on it. */
static inline void hold_if(bool is_beyond, Forecast *forecast, const Placement *placement,
                           bool is_held)
{
    if (forecast->kind == FORECAST_OF_CPUS)
        forecast->held_millicpus +=
            (is_held ? placement->millicpus : -placement->millicpus) & -(int64_t)is_beyond;
    else if (is_beyond)
        hold_nodes(forecast, placement, is_held);
}

void forecast_hold(Forecast *forecast, const Placement *placement, bool is_held)
{
    hold_if(true, forecast, placement, is_held);
}

void outlook_job_starting(void *self, Replay *replay, Job *job)
{
    Outlook *outlook = self;
    outlook->running_millicpus += job->placement.millicpus;
    job->unfiled_at = (uint32_t)outlook->unfiled.count;
    replay_require(replay, VECTOR_PUSH(replay->arena, &outlook->unfiled, job));
}

FLATTENED const Job *outlook_file_job(Outlook *outlook)
{
    if (outlook->unfiled.count == 0)
        return NULL;
    Job *job = outlook->unfiled.items[--outlook->unfiled.count];
    job->unfiled_at = NONE;
    TreeNode *node = &job->by_deadline;
    node->key = (SortKey){deadline_of(job->start, job->time_limit), job->id};
    tree_insert(&outlook->running, node);
    for (size_t i = 0; i < outlook->forecasts.count; i++) {
        Forecast *forecast = outlook->forecasts.items[i];
        bool is_beyond = node->key.major > forecast->horizon;
        hold_if(is_beyond, forecast, &job->placement, true);
        bool is_first = is_beyond & (node->next[AFTER] == forecast->first_held);
        forecast->first_held = is_first ? node : forecast->first_held;
    }
    return job;
}

static void unfile(Outlook *outlook, Job *job)
{
    TreeNode *node = &job->by_deadline;
    for (size_t i = 0; i < outlook->forecasts.count; i++) {
        Forecast *forecast = outlook->forecasts.items[i];
        hold_if(node->key.major > forecast->horizon, forecast, &job->placement, false);
        TreeNode *next = node->next[AFTER];
        forecast->first_held = forecast->first_held == node ? next : forecast->first_held;
    }
    tree_remove(&outlook->running, node);
}

FLATTENED void outlook_job_stopping(void *self, Replay *replay, Job *job)
{
    Outlook *outlook = self;
    outlook->running_millicpus -= job->placement.millicpus;
    if (outlook_has_filed(job)) {
        unfile(outlook, job);
        return;
    }
    Job *last = outlook->unfiled.items[--outlook->unfiled.count];
    last->unfiled_at = job->unfiled_at;
    outlook->unfiled.items[last->unfiled_at] = last;
}

Time outlook_next_deadline(const Outlook *outlook, Time after)
{
    const TreeNode *next = tree_seek(&outlook->running, (SortKey){after, UINT64_MAX});
    return next ? next->key.major : NEVER;
}

static void follow_node(Forecast *forecast, const Replay *replay, uint32_t node)
{
    headcount_drop(&forecast->headcount);
    state_set_service(&forecast->state, node, state_is_in_service(&replay->state, node));
    state_set_shortfall(&forecast->state, node, &state_node(&replay->state, node)->shortfall);
}

void outlook_node_changed(void *self, Replay *replay, uint32_t node)
{
    Outlook *outlook = self;
    for (size_t i = 0; i < outlook->forecasts.count; i++)
        if (outlook->forecasts.items[i]->kind == FORECAST_OF_NODES)
            follow_node(outlook->forecasts.items[i], replay, node);
}

static bool init_nodes(Forecast *forecast, const Replay *replay)
{
    if (!state_init(&forecast->state, replay->cluster, replay->arena))
        return false;
    for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++)
        follow_node(forecast, replay, node);
    return true;
}

Forecast *outlook_add_forecast(Outlook *outlook, Replay *replay, ForecastKind kind,
                               const Word *scope)
{
    Forecast *forecast = ARENA_NEW(replay->arena, Forecast, 1);
    if (!forecast || (kind == FORECAST_OF_NODES && !init_nodes(forecast, replay)) ||
        !VECTOR_PUSH(replay->arena, &outlook->forecasts, forecast))
        return NULL;
    forecast->kind = kind;
    forecast->scope = scope;
    forecast->horizon = NEVER;
    forecast_move(forecast, outlook, replay->now);
    return forecast;
}

static TreeNode *last_released(const Forecast *forecast, const Outlook *outlook)
{
    return forecast->first_held ? forecast->first_held->next[BEFORE] : outlook->running.end[AFTER];
}

void forecast_move(Forecast *forecast, const Outlook *outlook, Time horizon)
{
    while (forecast->first_held && forecast->first_held->key.major <= horizon) {
        forecast_hold(forecast, &outlook_job(forecast->first_held)->placement, false);
        forecast->first_held = forecast->first_held->next[AFTER];
    }
    if (horizon < forecast->horizon) {
        for (TreeNode *node = last_released(forecast, outlook); node && node->key.major > horizon;
             node = node->next[BEFORE]) {
            forecast_hold(forecast, &outlook_job(node)->placement, true);
            forecast->first_held = node;
        }
    }
    forecast->horizon = horizon;
}

static inline int64_t millicpus_of(const TreeNode *node)
{
    return outlook_job(node)->placement.millicpus;
}

void forecast_move_until_held(Forecast *forecast, const Outlook *outlook, int64_t most_millicpus)
{
    int64_t held = forecast->held_millicpus;
    TreeNode *next = forecast->first_held;
    TreeNode *last = last_released(forecast, outlook);
    for (; last && held + millicpus_of(last) <= most_millicpus; last = last->next[BEFORE]) {
        held += millicpus_of(last);
        next = last;
    }
    Time horizon = last ? last->key.major : 0;
    for (; next && (held > most_millicpus || next->key.major == horizon);
         next = next->next[AFTER]) {
        held -= millicpus_of(next);
        horizon = next->key.major;
    }
    forecast->held_millicpus = held;
    forecast->first_held = next;
    forecast->horizon = horizon;
}

Time forecast_next_deadline(const Forecast *forecast)
{
    return forecast->first_held ? forecast->first_held->key.major : NEVER;
}

Time forecast_previous_deadline(const Forecast *forecast, const Outlook *outlook)
{
    const TreeNode *node = last_released(forecast, outlook);
    while (node && node->key.major >= forecast->horizon)
        node = node->next[BEFORE];
    return node ? node->key.major : -1;
}
