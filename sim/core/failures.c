#include "sim/core/failures.h"

#include <math.h>

#include "sim/core/replay.h"

static bool set_timer(Replay *replay, Time at, TimerKind kind, void *subject)
{
    return replay_require(replay,
                          timers_set(&replay->timers, replay->arena, at, kind, subject) != 0);
}

/* The cluster as a whole fails at random (Poisson), as often as all its nodes together. */
static bool set_next_failure(Replay *replay, Time after)
{
    double mean =
        (double)replay->setup.failure_rates.mean_time_between / cluster_node_count(replay->cluster);
    double gap = fmin(-mean * log(random_unit(&replay->failures.random)), (double)MAX_TIME);
    return set_timer(replay, after + 1 + (Time)gap, TIMER_FAILURE, &replay->failures);
}

bool failures_start(Replay *replay)
{
    if (replay->setup.failure_rates.mean_time_between == 0 || !replay->next_job)
        return true;
    replay->failures = (Failures){random_stream(replay->setup.seed, "failures"),
                                  ARENA_NEW(replay->arena, Repair, replay->cluster->nodes.count)};
    return replay->failures.repairs && set_next_failure(replay, replay->next_job->submit);
}

static void apply(Replay *replay, EventKind kind, uint32_t node, int64_t gpus)
{
    nodes_apply(
        replay,
        &(Event){.kind = kind, .nodes = {&node, 1, 1}, .cpus = -1, .memory = -1, .gpus = gpus});
}

static void begin_repair(Replay *replay, uint32_t node, Repair repair)
{
    replay->failures.repairs[node] = repair;
    set_timer(replay, replay->now + replay->setup.failure_rates.repair_time, TIMER_REPAIR,
              &replay->failures.repairs[node]);
}

/* Failures end with the arrivals. Otherwise a long job might be requeued for ever. */
static void fail_a_node(Replay *replay)
{
    Failures *failures = &replay->failures;
    if (!replay->next_job)
        return;
    uint32_t node = random_below(&failures->random, cluster_node_count(replay->cluster));
    bool loses_gpu = random_unit(&failures->random) < replay->setup.failure_rates.gpu_loss &&
                     replay->cluster->nodes.items[node].hardware->gpu_count > 0;
    if (failures->repairs[node] == REPAIR_NONE && state_is_in_service(&replay->state, node)) {
        apply(replay, EVENT_FAIL, node, -1);
        begin_repair(replay, node, loses_gpu ? REPAIR_WITHOUT_GPU : REPAIR_WHOLE);
    }
    set_next_failure(replay, replay->now);
}

/* The node registers, and an administrator resumes it. A missing GPU takes a second repair. */
static void finish_repair(Replay *replay, Repair *repair)
{
    uint32_t node = (uint32_t)(repair - replay->failures.repairs);
    bool lacks_gpu = *repair == REPAIR_WITHOUT_GPU;
    apply(replay, EVENT_REGISTER, node,
          lacks_gpu ? (int64_t)replay->cluster->nodes.items[node].hardware->gpu_count - 1 : -1);
    if (!replay->health[node].is_kept_out)
        apply(replay, EVENT_RESUME, node, -1);
    *repair = REPAIR_NONE;
    if (lacks_gpu)
        begin_repair(replay, node, REPAIR_WHOLE);
}

void failures_fire(Replay *replay, const Timer *timer)
{
    if (timer_kind(timer) == TIMER_FAILURE)
        fail_a_node(replay);
    else
        finish_repair(replay, timer->subject);
}
