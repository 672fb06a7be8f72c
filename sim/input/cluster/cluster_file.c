#include "sim/input/cluster/cluster_file.h"

extern const ClusterFormat SCONTROL_JSON_FORMAT, SCONTROL_TEXT_FORMAT, TOPOLOGY_CONF_FORMAT,
    SLURM_CONF_FORMAT, OPENB_NODES_FORMAT, CLUSTER_TOML_FORMAT;

/* The first that recognises a file reads it. The last takes any. */
static const ClusterFormat *const FORMATS[] = {&SCONTROL_JSON_FORMAT, &SCONTROL_TEXT_FORMAT,
                                               &TOPOLOGY_CONF_FORMAT, &SLURM_CONF_FORMAT,
                                               &OPENB_NODES_FORMAT,   &CLUSTER_TOML_FORMAT};

static const ClusterFormat *format_of(Span text)
{
    size_t format = 0;
    while (format + 1 < COUNT_OF(FORMATS) && !FORMATS[format]->recognises(text))
        format++;
    return FORMATS[format];
}

bool cluster_file_is_foreign(Span text)
{
    return format_of(text) != &CLUSTER_TOML_FORMAT;
}

bool cluster_file_read(ClusterReading *reading, Place named_at, const char *path)
{
    InputFile file;
    return file_read(&file, reading->loader, named_at, path, FILE_WHOLE) &&
           format_of(file.text)->read(reading, &file);
}

bool cluster_totals_check(ClusterTotals totals, Place place, Error *error)
{
    if (totals.nodes > MAX_NODES)
        return FAIL(error, place, "a cluster can have at most %d nodes", MAX_NODES);
    return totals.partition_members <= MAX_PARTITION_MEMBERS ||
           FAIL(error, place, "the partitions can have at most %d nodes between them",
                MAX_PARTITION_MEMBERS);
}

const Hardware *cluster_file_plain_hardware(ClusterReading *reading, uint32_t cpus, int64_t memory,
                                            uint32_t gpus, const char *gpu_type)
{
    HardwareDraft draft;
    hardware_draft_begin(&draft, NULL);
    Hardware *hardware = &draft.hardware;
    hardware->sockets = hardware->threads_per_core = 1;
    hardware->cpus = hardware->cores_per_socket = cpus;
    hardware->memory = memory;
    hardware->gpu_count = gpus;
    if (gpus > 0)
        draft.domains[hardware->domain_count++] = (Domain){.type = gpu_type, .count = gpus};
    return hardware_intern(&reading->cluster->hardware, reading->loader->arena, hardware);
}

bool cluster_file_count_members(ClusterReading *reading, Place place, size_t count)
{
    reading->partition_members += (int64_t)count;
    return cluster_totals_check((ClusterTotals){.partition_members = reading->partition_members},
                                place, reading->loader->error);
}

bool cluster_file_add_partition(ClusterReading *reading, Place place, const Partition *partition)
{
    return cluster_file_count_members(reading, place, partition->members.count) &&
           cluster_add_partition(reading->cluster, reading->loader, place, partition);
}
