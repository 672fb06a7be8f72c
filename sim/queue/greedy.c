/* Starts whatever fits, in order, and promises nothing. */
#include "sim/queue/queues.h"
#include "sim/queue/serving.h"

typedef struct {
    Time served_at; /* the end of a replay may set the clock back before this */
} Greedy;

static void make_pass(Replay *replay)
{
    pass_begin(&replay->waiting);
    for (Entry *entry; (entry = serving_next(replay));)
        if (!serving_close_if_no_room(replay) && !serving_start(replay, entry, NULL))
            serving_skip_unfit(replay, entry);
}

static void serve(void *self, Replay *replay)
{
    Greedy *greedy = self;
    greedy->served_at = replay->now;
    Entry *newcomer = serving_only_newcomer(replay);
    if (newcomer)
        serving_start(replay, newcomer, NULL);
    else
        make_pass(replay);
}

/* No job waits behind another, so each has a reason of its own, also one that the pass skipped. */
static Reason explain(const void *self, Replay *replay, const Entry *entry)
{
    const Greedy *greedy = self;
    return serving_find_reason(replay, entry, greedy->served_at, NULL);
}

const Queue GREEDY_QUEUE = {
    .name = "greedy",
    .self_size = sizeof(Greedy),
    .serve = serve,
    .explain = explain,
};
