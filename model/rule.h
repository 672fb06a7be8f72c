/* Why a job is rejected, and why one waits. */
#ifndef CHUNKSIM_MODEL_RULE_H
#define CHUNKSIM_MODEL_RULE_H

typedef enum {
    RULE_NONE,

    /* A node turns a request down. A later rule here means that it came closer to taking it. */
    RULE_NODE_CONFIGURATION,
    RULE_CHUNK_NEEDS_TYPE,
    RULE_CHUNK_SHARED,
    RULE_CHUNK_PER_SOCKET,
    RULE_CHUNK_PER_JOB,
    RULE_CHUNK_TASKS_UNFIXED,
    RULE_CHUNK_SPANS_NODES,
    RULE_CHUNK_SIZE,
    RULE_LINKS,

    /* The request itself is at fault. */
    RULE_INVALID_OPTION,
    RULE_INVALID_GRES,
    RULE_INVALID_FEATURE,
    RULE_INVALID_NODE,
    RULE_INVALID_PARTITION,
    RULE_INVALID_RESERVATION,
    RULE_PARTITION_CLOSED,
    RULE_FEATURE_REQUIRED,
    RULE_TIME_REQUIRED,
    RULE_GROUP_SIZE,
    RULE_NODE_COUNT,
    RULE_CPU_COUNT,
    RULE_TIME_LIMIT,
    RULE_COUNT,
} Rule;

/* The rule's name in reports and scenarios, such as "chunk-size"; NULL for RULE_NONE. */
const char *rule_name(Rule rule);

/* What the rule says, as a phrase about the request. */
const char *rule_meaning(Rule rule);

typedef enum {
    REASON_NONE,
    REASON_RESOURCES,
    REASON_PRIORITY,
    REASON_PARTITION_NODE_LIMIT,
    REASON_PARTITION_TIME_LIMIT,
    REASON_PARTITION_CONFIG,
    REASON_PARTITION_DOWN,
    REASON_RESERVATION,
    REASON_DEPENDENCY,
    REASON_DEPENDENCY_NEVER_MET,
    REASON_BEGIN_TIME,
    REASON_ARRAY_LIMIT,
    REASON_POWERING_UP,
    REASON_NODES_UNAVAILABLE,
    REASON_REQUIRED_NODE_UNAVAILABLE,
    REASON_COUNT,
} Reason;

/* Slurm's word for the reason; NULL for REASON_NONE. */
const char *reason_name(Reason reason);

#endif
