/* PartitionName records. */
#include "sim/input/slurm/site.h"

static bool read_limits(Loader *loader, const Record *record, Partition *partition)
{
    const Field *max_nodes = record_get(record, "MaxNodes");
    if (max_nodes && word_is_among(span_of(max_nodes->value), "UNLIMITED|INFINITE|-1"))
        max_nodes = NULL;
    return field_count(loader, max_nodes, 0, MAX_COUNT, &partition->max_nodes) &&
           field_count(loader, record_get(record, "MinNodes"), 0, MAX_COUNT,
                       &partition->min_nodes) &&
           field_limit(loader, record_get(record, "MaxTime"), &partition->max_time) &&
           field_limit(loader, record_get(record, "DefaultTime"), &partition->default_time);
}

static bool read_habits(Site *site, const Record *record, Partition *partition)
{
    Loader *loader = site->loader;
    const Field *selection = record_get(record, "SelectTypeParameters");
    Record shown_defaults = {0};
    uint32_t state = PARTITION_UP;
    partition->defaults = site->reading->habits.defaults;
    if (!field_choice(loader, record_get(record, "State"), "UP|DOWN|DRAIN|INACTIVE", &state) ||
        !field_boolean(loader, record_get(record, "Default"), &partition->is_default) ||
        !field_boolean(loader, record_get(record, "LLN"), &partition->spreads_jobs) ||
        !field_count(loader, record_get(record, "PriorityTier|Priority"), 0, UINT16_MAX,
                     &partition->tier) ||
        !job_defaults_read(loader, record, &partition->defaults) ||
        !record_add_list(&shown_defaults, loader, record_get(record, "JobDefaults")) ||
        !job_defaults_read(loader, &shown_defaults, &partition->defaults))
        return false;
    partition->state = (PartitionState)state;
    partition->spreads_jobs |= site->reading->habits.spreads_jobs;
    partition->is_exclusive = site->reading->habits.is_linear ||
                              list_has(record_value(record, "OverSubscribe|Shared"), "EXCLUSIVE") ||
                              list_has(record_value(record, "Exclusive"), "NODE");
    return !selection || list_has(selection->value, "NONE") ||
           site_note_unmodelled(site, selection, "a partition's own way of selecting");
}

bool site_add_partition(Site *site, const Record *record)
{
    Cluster *cluster = site->cluster;
    const Field *name = record_head(record);
    Partition partition = partition_named(name->value);
    if (name->value[0] == '\0')
        return field_must_be(site->loader, name, "a name");
    if (!site_list_nodes(site, record_get(record, "Nodes"), &partition.members, NULL) ||
        !read_limits(site->loader, record, &partition) || !read_habits(site, record, &partition) ||
        !site_note_record(site, record) || !site_note_idle_time(site, record))
        return false;
    /* Of several defaults, Slurm takes the last. */
    for (size_t i = 0; partition.is_default && i < cluster->partitions.count; i++)
        cluster->partitions.items[i].is_default = false;
    uint32_t known = cluster_find_partition(cluster, span_of(name->value));
    if (!site->is_scontrol || known == NONE)
        return cluster_file_add_partition(site->reading, name->place, &partition);
    partition.groups = cluster->partitions.items[known].groups;
    partition.group_names = cluster->partitions.items[known].group_names;
    cluster->partitions.items[known] = partition;
    return true;
}
