#include "model/group_pick.h"

#include <string.h>

#include "model/base/suggest.h"
#include "model/base/units.h"

static const NodeGroup *find_group(const Partition *partition, Span name, Loader *loader,
                                   Place place)
{
    uint32_t number = interner_find(&partition->group_names, name.start, name.length);
    if (number != NONE)
        return &partition->groups.items[number];
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < partition->groups.count; i++)
        suggestion_consider(&suggestion, partition->groups.items[i].name);
    error_set(loader->error, FAULT_INPUT, place, "partition '%s' has no group '%.*s'%s",
              partition->name, SPAN_ARGS(name), suggestion_phrase(&suggestion));
    return NULL;
}

static bool parse_group(GroupAsk *ask, const char **partition_name, const Cluster *cluster,
                        Loader *loader, Place place, const char *text)
{
    Span amount = span_of(text);
    Span names[2] = {0};
    int64_t count = 0;
    if (!span_split(&amount, ":", &names[0]) || !span_split(&amount, ":", &names[1]) ||
        !(span_is(amount, "max_avail") || (parse_digits(amount, MAX_NODES, &count) && count > 0)))
        return FAIL(loader->error, place,
                    "'%.200s' is not PARTITION:GROUP:COUNT or PARTITION:GROUP:max_avail", text);
    uint32_t number = cluster_find_partition(cluster, names[0]);
    if (number == NONE)
        return FAIL(loader->error, place, "the cluster has no partition '%.*s'",
                    SPAN_ARGS(names[0]));
    const Partition *partition = &cluster->partitions.items[number];
    if (*partition_name && *partition_name != partition->name)
        return FAIL(loader->error, place,
                    "a job runs in one partition, but these groups are in '%s' and '%s'",
                    *partition_name, partition->name);
    *partition_name = partition->name;
    ask->count = (uint32_t)count;
    const NodeGroup *group = find_group(partition, names[1], loader, place);
    if (group)
        ask->nodes = group->in_node_order;
    return group != NULL;
}

bool group_ask_parse(GroupAsks *asks, const char **partition, const Cluster *cluster,
                     Loader *loader, Place place, const char *text)
{
    GroupAsk ask = {.is_group = strchr(text, ':') != NULL};
    return (ask.is_group ? parse_group(&ask, partition, cluster, loader, place, text)
                         : cluster_list_nodes(cluster, loader, place, text, &ask.nodes)) &&
           VECTOR_PUSH(loader->arena, asks, ask);
}

/* Picks up to `most` of the group's idle nodes, or of its busy ones. Returns how many it found. */
static uint32_t pick_some(const GroupPicker *picker, const GroupAsk *ask, bool wants_idle,
                          uint32_t most, Word *picked)
{
    uint32_t found = 0;
    for (size_t i = 0; i < ask->nodes.count && found < most; i++) {
        uint32_t node = ask->nodes.items[i];
        const NodeState *state = state_node(picker->state, node);
        bool is_idle = state->jobs == 0 && picker->pending[node] == 0;
        if (state->in_service && bits_has(picker->qualifying, node) && !bits_has(picked, node) &&
            is_idle == wants_idle) {
            bits_add(picked, node);
            found++;
        }
    }
    return found;
}

static bool pick_from_group(const GroupPicker *picker, const GroupAsk *ask, Word *picked)
{
    if (ask->count == 0)
        return pick_some(picker, ask, true, NONE, picked) > 0;
    uint32_t missing = ask->count - pick_some(picker, ask, true, ask->count, picked);
    return pick_some(picker, ask, false, missing, picked) == missing;
}

bool groups_pick(const GroupPicker *picker, const GroupAsks *asks, Word *picked)
{
    for (const GroupAsk *ask = asks->items; ask < asks->items + asks->count; ask++) {
        if (ask->is_group && !pick_from_group(picker, ask, picked))
            return false;
        for (size_t i = 0; !ask->is_group && i < ask->nodes.count; i++)
            bits_add(picked, ask->nodes.items[i]);
    }
    return true;
}
