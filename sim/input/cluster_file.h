/* Reads cluster files, whose format is recognised from their content. */
#ifndef CHUNKSIM_SIM_INPUT_CLUSTER_FILE_H
#define CHUNKSIM_SIM_INPUT_CLUSTER_FILE_H

#include "sim/core/policy.h"
#include "sim/input/file.h"
#include "sim/input/values.h"

/* A cluster being read from one file or several. */
typedef struct {
    Loader *loader;
    Cluster *cluster;
    /* What the files say of the scheduler. The scenario's own settings win over these. */
    Policy *policy;
    const char *allocator, *queue;
} ClusterReading;

typedef struct {
    bool (*recognises)(Span text);
    bool (*read)(ClusterReading *reading, const InputFile *file);
} ClusterFormat;

/* Adds what a file describes to the cluster. */
bool cluster_file_read(ClusterReading *reading, Place named_at, const char *path);

/* The top-level keys that describe a cluster in TOML; the last is NULL. */
extern const char *const CLUSTER_KEYS[];

/* Adds the cluster's tables of a TOML document, and passes over its other keys. */
bool cluster_toml_read_tables(ClusterReading *reading, const Value *document);

/* Checks a document's `version`, and its `about`. */
bool toml_read_version(Loader *loader, const Value *document);

#endif
