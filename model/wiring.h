/* The free GPUs of a node that binding, counts for each socket and links leave to a job. */
#ifndef CHUNKSIM_MODEL_WIRING_H
#define CHUNKSIM_MODEL_WIRING_H

#include "model/room.h"

typedef enum {
    WIRING_NONE,     /* too few are left for the room */
    WIRING_NARROWED, /* the allocator chooses among them */
    WIRING_SETTLED,  /* they are exactly the room's, and the job's cores must follow them */
} Wiring;

/* Fills in `allowed`, for a job whose GPUs the node's sockets narrow. */
Wiring wiring_allow_gpus(const Attempt *attempt, const Room *room, Word *allowed);

/* Whether the node has the room's GPUs with the sockets and links that the job insists on. */
bool wiring_suits(const Attempt *attempt, const Room *room);

#endif
