/* Starts whatever fits, in order, and promises nothing. */
#include "sim/queue/queues.h"
#include "sim/queue/serving.h"

static void serve(void *self, Replay *replay)
{
    const Line *pruned = NULL;
    pass_begin(&replay->waiting);
    for (Entry *entry; (entry = serving_next(replay));) {
        if (serving_start(replay, entry, NULL))
            continue;
        serving_diagnose(replay, entry, NULL);
        serving_skip_unfit(replay, entry);
        if (entry->lane->line != pruned) {
            pruned = entry->lane->line;
            pass_prune_line(&replay->waiting, pruned, &replay->state, replay->placer.is_aligned);
        }
    }
}

const Queue GREEDY_QUEUE = {.name = "greedy", .serve = serve, .reason_unseen = REASON_RESOURCES};
