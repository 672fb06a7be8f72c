/* What an accounting record says that a job asked for and was given. */
#ifndef CHUNKSIM_SIM_INPUT_SACCT_RESOURCES_H
#define CHUNKSIM_SIM_INPUT_SACCT_RESOURCES_H

#include "sim/input/sacct/columns.h"
#include "sim/input/trace/trace.h"

/* A generic resource other than GPUs. A site may record its types, its total or both. */
typedef struct {
    Span name, type; /* the type is empty unless all of it is of one */
    int64_t total, typed;
    int64_t per_node;
} OtherResource;

typedef struct {
    OtherResource items[MAX_KINDS];
    uint32_t count;
    bool has_more; /* that could not be read, or for which there was no room */
} OtherResources;

/* Totals for a job; 0 for what is not known. */
typedef struct {
    int64_t nodes, cpus, memory, gpus;
    struct {
        Span type;
        int64_t count;
    } typed[MAX_KINDS]; /* all of `gpus`, or else there are none */
    uint32_t kinds;
    OtherResources others;
    bool is_exclusive;   /* it was given more GPUs than it asked for */
    bool counts_threads; /* `cpus` were given, so they include the threads that it left idle */
} Resources;

/* The resources to replay the job with, from its TRES and the columns that stand in for them. */
RowResult sacct_read_resources(TraceReader *reader, const Account *account, Resources *resources);

/* Fails the row because of a field, which may have been cut to its column's width. */
RowResult sacct_bad_field(TraceReader *reader, const Account *account, SacctColumn column,
                          const char *wanted);

#endif
