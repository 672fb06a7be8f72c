#include "sim/queue/fifo.h"

#include "sim/queue/hopeless.h"
#include "sim/queue/queues.h"

/* A lane whose jobs were skipped as hopeless blocks its line once too few nodes are left to it. */
static void reopen_starved_lanes(Replay *replay, const Word *hidden, SortKey key)
{
    Waiting *waiting = &replay->waiting;
    for (Lane *lane = hopeless_last_skipped(waiting); lane; lane = lane->skipped_before)
        if (lane->reason == REASON_REQUIRED_NODE_UNAVAILABLE &&
            !pass_has_blocked(waiting, lane->line) &&
            serving_has_too_few_nodes(replay, lane, hidden))
            pass_reopen_lane(waiting, lane, key);
}

/* A blocked job keeps the nodes that it names, if those are all it needs, or else its partition. */
static void add_kept_nodes(Word *hidden, const Lane *lane)
{
    bool are_named = shape_names_all_nodes(lane->shape);
    const Word *nodes = are_named ? lane->shape->required : lane->line->partition->nodes;
    Extent extent = are_named ? lane->shape->extent : lane->line->partition->extent;
    bits_unite(hidden + extent.first, nodes + extent.first, extent.words);
}

/*
 * Adds the nodes that an entry keeps to those hidden in this pass, which are NULL until there are
 * some, and returns them.
 */
static const Word *hide(FifoPass *fifo, Replay *replay, const Word *hidden, const Entry *keeper)
{
    if (replay->waiting.open.count == 0 && !hopeless_last_skipped(&replay->waiting))
        return hidden;
    if (!fifo->hidden)
        fifo->hidden = cluster_node_set(replay->cluster, replay->arena, NULL);
    if (!replay_require(replay, fifo->hidden != NULL))
        return hidden;
    if (!hidden)
        bits_clear(fifo->hidden, replay->cluster->node_words);
    add_kept_nodes(fifo->hidden, keeper->lane);
    reopen_starved_lanes(replay, fifo->hidden, keeper->key);
    return fifo->hidden;
}

/*
 * The hidden nodes, or NULL if the lane's partition, or else its full node list, has none of them.
 * That spares a search of the empty cluster, whose answer is known unless the fit is unsteady.
 */
static const Word *hidden_from(const Replay *replay, const Lane *lane, const Word *hidden)
{
    if (!hidden || !lane->shape->has_steady_fit || replay->cluster->takes_no_shortcuts)
        return hidden;
    const Shape *shape = lane->shape;
    const Partition *partition = lane->line->partition;
    bool has_any = shape_names_all_nodes(shape)
                       ? bits_overlap_in(hidden, shape->eligible, shape->extent)
                       : bits_overlap_in(hidden, partition->nodes, partition->extent);
    return has_any ? hidden : NULL;
}

static void make_pass(FifoPass *fifo, Replay *replay)
{
    Waiting *waiting = &replay->waiting;
    fifo->is_head_blocking = false;
    const Word *hidden = NULL;
    pass_begin(waiting);
    for (Entry *entry; (entry = serving_next(replay));) {
        if (pass_has_blocked(waiting, pass_lane(waiting)->line)) {
            pass_close_lane(waiting);
            continue;
        }
        const Word *lost = hidden_from(replay, entry->lane, hidden);
        if ((!lost && hopeless_skip(replay, entry)) || serving_start(replay, entry, lost))
            continue;
        Lane *lane = entry->lane;
        const Shape *shape = lane->shape;
        if (blocks_nobody(serving_diagnose(replay, entry, lost))) {
            hopeless_skip_alike(replay, entry);
        } else if (shape_names_all_nodes(shape)) {
            hopeless_note_skipped(waiting, lane, REASON_REQUIRED_NODE_UNAVAILABLE);
            pass_close_lane(waiting);
            hidden = hide(fifo, replay, hidden, entry);
        } else {
            fifo->is_head_blocking = entry == lane_head(waiting->busy.items[0]);
            pass_note_blocker(waiting, entry);
            if (waiting->lines.count == 1)
                pass_close_all(waiting);
            if (shape->reservation == NONE)
                hidden = hide(fifo, replay, hidden, entry);
        }
    }
    hopeless_end_pass(waiting);
}

/*
 * Whether a pass would go as the last did. With several lines, any start since then rules that out:
 * the job that was backfilled may have been in the last pass's way.
 */
static bool would_repeat(const FifoPass *fifo, const Replay *replay)
{
    const Entry *newcomer = serving_newcomer_out_of_reach(replay);
    if (!newcomer || replay->waiting.lines.count == 1)
        return newcomer && fifo->is_head_blocking;
    return fifo->starts == replay->starts && pass_blocked_before(&replay->waiting, newcomer);
}

void fifo_serve(void *self, Replay *replay)
{
    FifoPass *fifo = self;
    if (!would_repeat(fifo, replay))
        make_pass(fifo, replay);
    fifo->starts = replay->starts;
}

const Queue FIFO_QUEUE = {
    .name = "fifo",
    .self_size = sizeof(FifoPass),
    .serve = fifo_serve,
    .observer.at = {[JOB_QUEUED] = hopeless_job_queued},
};
