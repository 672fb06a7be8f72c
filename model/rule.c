#include "model/rule.h"

static const struct {
    const char *name, *meaning;
} RULES[RULE_COUNT] = {
    [RULE_NODE_CONFIGURATION] = {"node-configuration", "would not fit even the empty cluster"},
    [RULE_CHUNK_NEEDS_TYPE] = {"chunk-needs-type", "names no GPU type on a node with several"},
    [RULE_CHUNK_SHARED] = {"chunk-shared", "asks for part of a GPU in a chunk domain"},
    [RULE_CHUNK_PER_SOCKET] = {"chunk-per-socket", "counts GPUs per socket"},
    [RULE_CHUNK_PER_JOB] = {"chunk-per-job", "counts GPUs per job, not per node"},
    [RULE_CHUNK_TASKS_UNFIXED] = {"chunk-tasks-unfixed", "leaves the tasks on a node open"},
    [RULE_CHUNK_SPANS_NODES] = {"chunk-spans-nodes", "may span nodes without filling them"},
    [RULE_CHUNK_SIZE] = {"chunk-size", "asks for a count that is no chunk size"},
    [RULE_LINKS] = {"links", "needs more linked GPUs than any node has"},
    [RULE_INVALID_OPTION] = {"invalid-option", "has a bad value, or options that conflict"},
    [RULE_INVALID_GRES] = {"invalid-gres", "has GPU or GRES options that make no sense"},
    [RULE_INVALID_FEATURE] = {"invalid-feature", "has a bad constraint or an unknown feature"},
    [RULE_INVALID_NODE] = {"invalid-node", "names an unknown or excluded node"},
    [RULE_INVALID_PARTITION] = {"invalid-partition", "names an unknown partition"},
    [RULE_INVALID_RESERVATION] = {"invalid-reservation", "names an unknown or ended reservation"},
    [RULE_PARTITION_CLOSED] = {"partition-closed", "goes to a partition that takes no jobs"},
    [RULE_FEATURE_REQUIRED] = {"feature-required", "must name one of its partition's features"},
    [RULE_TIME_REQUIRED] = {"time-required", "must give a time limit in its partition"},
    [RULE_GROUP_SIZE] = {"group-size", "asks a group for more nodes than qualify"},
    [RULE_NODE_COUNT] = {"node-count", "has a node count that is not allowed"},
    [RULE_CPU_COUNT] = {"cpu-count", "needs more CPUs than its partition has"},
    [RULE_TIME_LIMIT] = {"time-limit", "asks for more time than its partition gives"},
};

const char *rule_name(Rule rule)
{
    return RULES[rule].name;
}

const char *rule_meaning(Rule rule)
{
    return RULES[rule].meaning;
}

const char *reason_name(Reason reason)
{
    static const char *const NAMES[REASON_COUNT] = {
        [REASON_RESOURCES] = "Resources",
        [REASON_PRIORITY] = "Priority",
        [REASON_PARTITION_NODE_LIMIT] = "PartitionNodeLimit",
        [REASON_PARTITION_TIME_LIMIT] = "PartitionTimeLimit",
        [REASON_PARTITION_CONFIG] = "PartitionConfig",
        [REASON_PARTITION_DOWN] = "PartitionDown",
        [REASON_RESERVATION] = "Reservation",
        [REASON_DEPENDENCY] = "Dependency",
        [REASON_DEPENDENCY_NEVER_MET] = "DependencyNeverSatisfied",
        [REASON_BEGIN_TIME] = "BeginTime",
        [REASON_ARRAY_LIMIT] = "JobArrayTaskLimit",
        [REASON_POWERING_UP] = "PoweringUp",
        [REASON_NODES_UNAVAILABLE] = "NodesUnavailable",
        [REASON_REQUIRED_NODE_UNAVAILABLE] = "ReqNodeNotAvail",
    };
    return NAMES[reason];
}
