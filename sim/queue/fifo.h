/* The pass that starts jobs strictly in order, for the queues that begin with one. */
#ifndef CHUNKSIM_SIM_QUEUE_FIFO_H
#define CHUNKSIM_SIM_QUEUE_FIFO_H

#include "sim/queue/serving.h"

/* Zeroed, it is ready. */
typedef struct {
    Word *hidden;          /* the nodes that blocked jobs keep from later ones */
    bool is_head_blocking; /* the first job that the last pass left blocked its line */
    uint64_t starts;       /* the replay's, after that pass */
} FifoPass;

/* Starts jobs in order. The first that does not fit blocks its line, and hides the line's nodes. */
void fifo_serve(void *self, Replay *replay);

#endif
