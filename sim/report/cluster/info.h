/* The cluster at one moment of a replay: its partitions and its nodes. */
#ifndef CHUNKSIM_SIM_REPORT_CLUSTER_INFO_H
#define CHUNKSIM_SIM_REPORT_CLUSTER_INFO_H

#include <jansson.h>

#include "sim/core/replay.h"
#include "sim/report/text/style.h"

typedef enum { EMIT_NOTHING, EMIT_TOML, EMIT_GRES_CONF } Emission;

typedef struct {
    const char *by_feature; /* features that split each partition's row, with commas; or NULL */
    bool draws_nodes;
    Emission emits; /* the cluster as a file, in place of the report */
} InfoOptions;

/* The report as JSON. NULL when memory runs out. */
json_t *info_json(Replay *replay, const InfoOptions *options);

/* Appends the text form of that report. */
void info_write(Page *page, const json_t *info, const Replay *replay, const InfoOptions *options);

#endif
