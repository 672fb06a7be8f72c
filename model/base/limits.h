/* The limits on input, which docs/limits.md states. Each lies well above real use. */
#ifndef CHUNKSIM_MODEL_BASE_LIMITS_H
#define CHUNKSIM_MODEL_BASE_LIMITS_H

#include <stdint.h>

/* Values. The product of one of these and a count of nodes fits in 64 bits, unless it is a time. */
#define MAX_TIME ((int64_t)100000000000 * 1000) /* milliseconds */
#define MAX_MEMORY ((int64_t)1 << 36)           /* MiB */
#define MAX_PRIORITY ((int64_t)UINT32_MAX)

/* Of one generic resource on a node, such as "nvme", which is often counted in bytes. */
#define MAX_COUNTED_AMOUNT (INT64_MAX / 4)

/* A cluster. */
enum {
    MAX_NODES = 1000000, /* also in one hostlist */
    MAX_HOST_NAME = 255,
    MAX_CLUSTER_GPUS = 16000000,
    MAX_PARTITION_MEMBERS = 20000000, /* in all partitions and their groups together */
    MAX_NODE_CPUS = 65535,
    MAX_NODE_GPUS = 4096,
    MAX_NODE_FEATURES = 1024,
    MAX_CORE_THREADS = 64,
    MAX_SWITCH_LEVELS = 64,
};

/* A workload. */
#define MAX_GENERATED_JOBS ((int64_t)10000000000)
enum {
    MAX_COUNT = 100000000, /* tasks, CPUs or GPUs in one request */
    MAX_CONSTRAINT_TERMS = 256,
    MAX_GROUPED_COUNTS = 8,   /* of a constraint; see model/constraint.h */
    MAX_LISTED_JOBS = 500000, /* with their steps */
    MAX_ARRAY_TASKS = 100000,
    MAX_ARRAY_INDEX = 4000000,
    MAX_FILL_JOBS = 2000000,
};

/* Files. Sizes are bytes, after gzip. */
enum {
    MAX_LINE = 1U << 20U,
    MAX_WHOLE_FILE = 1U << 28U, /* any that is not streamed */
    MAX_FILE_LINES = 5000000,   /* in any but a trace */
    MAX_GZIP_RATIO = 250,       /* once it has given MAX_GZIP_UNCHECKED */
    MAX_GZIP_UNCHECKED = 1U << 22U,
    MAX_TITLE_LINES = 100, /* down to a table's header */
    MAX_KEY_PARTS = 32,
    MAX_NESTED_VALUES = 32,
    MAX_TOML_VALUES = 3000000,
    MAX_SACCT_JOB = 1U << 26U, /* in JSON */
    MAX_SACCT_SURPLUS = 500,   /* delimiters inside the fields of one row */
};

/* One of Slurm's files, with all that it includes. */
enum {
    MAX_INCLUDES = 4096,
    MAX_INCLUDE_DEPTH = 16,
    MAX_INCLUDE_PATH = 4096,
    MAX_INCLUDED_AGAIN = 1U << 20U, /* bytes of files that were included before */
    MAX_RECORD_KEYS = 1024,
    MAX_NAMED_NODES = 20000000, /* in all its hostlists together */
};

#endif
