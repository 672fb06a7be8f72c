/* Reads cluster files, whose format is recognised from their content. */
#ifndef CHUNKSIM_SIM_INPUT_CLUSTER_CLUSTER_FILE_H
#define CHUNKSIM_SIM_INPUT_CLUSTER_CLUSTER_FILE_H

#include "sim/core/policy.h"
#include "sim/input/cluster/words.h"
#include "sim/input/file.h"
#include "sim/input/values.h"

enum { FORMAT_VERSION = 1 }; /* of the TOML */

/* The scheduler as a cluster's files describe it, before a scenario has its say. */
typedef struct {
    const char *allocator, *queue;
    Policy policy;
} SiteScheduler;

/* What the site-wide settings of a slurm.conf mean for partitions, also those of later files. */
typedef struct {
    JobDefaults defaults;
    bool is_linear, spreads_jobs;
} PartitionHabits;

/* A cluster being read from one file or several. */
typedef struct {
    Loader *loader;
    Cluster *cluster;
    /* What the files say of the scheduler. The scenario's own settings win over these. */
    Policy *policy;
    const char *allocator, *queue;
    Place named_at;             /* where the queue was, if in TOML */
    Place allocator_at;         /* decides whether it may be code, so it must be its very own */
    const char *reservation;    /* that a CloudAI system names for its tests, or NULL */
    const char *test_partition; /* the same */
    PartitionHabits habits;
    int64_t partition_members; /* of all that were added */
} ClusterReading;

typedef struct {
    bool (*recognises)(Span text);
    bool (*read)(ClusterReading *reading, const InputFile *file);
} ClusterFormat;

/* Whether this looks like a cluster in some format other than TOML. */
bool cluster_file_is_foreign(Span text);

/* Adds what a file describes to the cluster. */
bool cluster_file_read(ClusterReading *reading, Place named_at, const char *path);

/* What the hostlists of a file come to. Summed first, they are refused before any is expanded. */
typedef struct {
    int64_t nodes, partition_members;
} ClusterTotals;

/* For formats: checks the totals so far, which last grew at `place`. */
bool cluster_totals_check(ClusterTotals totals, Place place, Error *error);

/* For formats that give only totals: one socket, and GPUs of one type. NULL without memory. */
const Hardware *cluster_file_plain_hardware(ClusterReading *reading, uint32_t cpus, int64_t memory,
                                            uint32_t gpus, const char *gpu_type);

/* For formats: counts further members of a partition or a group against the limit on all. */
bool cluster_file_count_members(ClusterReading *reading, Place place, size_t count);

/* For formats: adds a partition, within the limit on the members of all. */
bool cluster_file_add_partition(ClusterReading *reading, Place place, const Partition *partition);

/* The top-level keys that describe a cluster in TOML; the last is NULL. */
extern const char *const CLUSTER_KEYS[];

/* Adds the cluster's tables of a TOML document, and passes over its other keys. */
bool cluster_toml_read_tables(ClusterReading *reading, const Value *document);

/* Adds only its [[reservations]]. If it gives way, a name that is taken is a note and no error. */
bool cluster_toml_read_reservations(ClusterReading *reading, const Value *document, bool gives_way);

/* Applies only its [site]. */
bool site_toml_read(ClusterReading *reading, const Value *document);

/* Reads one reservation's table, without adding it to the cluster. `start` is an absolute time. */
bool reservation_toml_read(Loader *loader, const Cluster *cluster, const Value *table,
                           Time default_start, Reservation *reservation);

/* The keys that a cluster's [site] and a scenario's [scheduler] share; the last is NULL. */
extern const char *const SCHEDULER_KEYS[];

/* Reads those of them that make up the policy, over what it holds. */
bool policy_toml_read(Loader *loader, const Value *table, Policy *policy);

/* Checks a document's `version`, and its `about`. */
bool toml_read_version(Loader *loader, const Value *document);

#endif
