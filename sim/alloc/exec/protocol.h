/* The messages between chunksim and an allocator in another process. docs/allocators.md defines
 * them. */
#ifndef CHUNKSIM_SIM_ALLOC_EXEC_PROTOCOL_H
#define CHUNKSIM_SIM_ALLOC_EXEC_PROTOCOL_H

#include <jansson.h>

#include "sim/core/replay.h"

enum { PROTOCOL_VERSION = 1 };

/* What the other side has been told is free, by node. */
typedef struct {
    int64_t *millicpus, *memory;
    Word *gpus;
    uint16_t **shared_milli; /* then by GPU, as in NodeState */
} Mirror;

/* Starts with everything free. False when memory runs out. */
bool mirror_init(Mirror *mirror, const Replay *replay);

/* Each of these returns a message, or NULL when memory runs out. */

/* Describes the cluster. */
json_t *message_hello(const Replay *replay);

/* Asks for nodes, with what has changed since the mirror was last brought up to date. */
json_t *message_nodes(Mirror *mirror, const chunksim_view *view, chunksim_plan *plan);

/* Asks for the GPUs of one type on one node. */
json_t *message_gpus(const Pick *pick);

/* Tells of a job that has "started" or "ended". */
json_t *message_news(const char *type, const chunksim_view *view, const Job *job);

typedef enum { ANSWER_HELLO, ANSWER_NODES, ANSWER_GPUS } AnswerKind;

/* Parses an answer. NULL, with what it should have been in `problem`, if it is not one of this
 * kind. */
json_t *answer_parse(AnswerKind kind, Span line, const char **problem);

#endif
