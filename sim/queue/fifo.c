#include "sim/queue/fifo.h"

#include "sim/queue/queues.h"

/* Adds to the nodes hidden in this pass, which are NULL until there are some, and returns them. */
static const Word *hide(FifoPass *fifo, Replay *replay, const Word *hidden, const Word *nodes)
{
    if (replay->waiting.open.count == 0)
        return hidden;
    if (!fifo->hidden)
        fifo->hidden = cluster_node_set(replay->cluster, replay->arena, NULL);
    if (!replay_require(replay, fifo->hidden != NULL))
        return hidden;
    (hidden ? bits_unite : bits_copy)(fifo->hidden, nodes, replay->cluster->node_words);
    return fifo->hidden;
}

void fifo_serve(void *self, Replay *replay)
{
    Waiting *waiting = &replay->waiting;
    FifoPass *fifo = self;
    if (fifo->is_head_blocking && serving_only_newcomer(replay))
        return;
    fifo->is_head_blocking = false;
    const Word *hidden = NULL;
    pass_begin(waiting);
    for (Entry *entry; (entry = serving_next(replay));) {
        if (serving_start(replay, entry, hidden))
            continue;
        Lane *lane = entry->lane;
        const Shape *shape = lane->shape;
        if (blocks_nobody(serving_diagnose(replay, entry, hidden))) {
            serving_skip_alike(replay, entry);
        } else if (shape->required_count >= shape->demand.min_nodes) {
            lane->reason = REASON_REQUIRED_NODE_UNAVAILABLE;
            lane->reason_pass = waiting->pass;
            pass_close_lane(waiting);
            hidden = hide(fifo, replay, hidden, shape->required);
        } else {
            fifo->is_head_blocking = entry == lane_head(waiting->busy.items[0]);
            pass_close_line(waiting, lane->line);
            if (shape->reservation == NONE)
                hidden = hide(fifo, replay, hidden, lane->line->partition->nodes);
        }
    }
}

const Queue FIFO_QUEUE = {
    .name = "fifo",
    .self_size = sizeof(FifoPass),
    .serve = fifo_serve,
};
