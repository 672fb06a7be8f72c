/* Resolves a job's list of node groups into fixed nodes, as NVIDIA's CloudAI does. */
#ifndef CHUNKSIM_MODEL_GROUP_PICK_H
#define CHUNKSIM_MODEL_GROUP_PICK_H

#include "model/request.h"
#include "model/state.h"

/* One entry of the list: a hostlist, or so many nodes of a group. */
typedef struct {
    NodeList nodes; /* in node order */
    bool is_group;
    uint32_t count; /* of a group; 0 for every idle node */
} GroupAsk;

typedef VECTOR(GroupAsk) GroupAsks;

/* Parses "partition:group:N", "partition:group:max_avail" or a hostlist, and appends it. */
bool group_ask_parse(GroupAsks *asks, const char **partition, const Cluster *cluster,
                     Loader *loader, Place place, const char *text);

/* What a pick goes by. */
typedef struct {
    const State *state;
    const Word *qualifying; /* the nodes that a group may give, if they are in service */
    const uint32_t
        *pending; /* by node: the jobs that it has been picked for, and that have not ended */
} GroupPicker;

/* Adds the entries' nodes to `picked`, in turn. False if a group has too few. */
bool groups_pick(const GroupPicker *picker, const GroupAsks *asks, Word *picked);

#endif
