#include "sim/input/slurm/scontrol.h"

static bool join_partitions(Site *site, const Record *record, uint32_t node)
{
    Cluster *cluster = site->cluster;
    Arena *arena = site->loader->arena;
    Span rest = span_of(record_value(record, "Partitions"));
    for (Span name; span_next_word(&rest, ",", &name);) {
        uint32_t index = cluster_find_partition(cluster, name);
        if (index == NONE) {
            Partition partition = partition_named(arena_strndup(arena, name.start, name.length));
            index = (uint32_t)cluster->partitions.count;
            if (!partition.name || !cluster_add_partition(cluster, site->loader,
                                                          record_head(record)->place, &partition))
                return false;
        }
        if (!VECTOR_PUSH(arena, &cluster->partitions.items[index].members, node))
            return false;
    }
    return true;
}

static bool note_gaps(const Site *site, const Record *record, const Hardware *hardware)
{
    Place file = {site->path, 0};
    if (!NOTE(
            site->loader, file,
            "scontrol does not show the site's default memory, so a job that asks for none takes "
            "none; partition limits and the default partition come from 'scontrol show partition'"))
        return false;
    if (hardware->gpu_count == 0)
        return true;
    return NOTE(
               site->loader, file,
               "scontrol shows no links, and the sockets of GPUs only where a type has just one") &&
           (record_get(record, "GresUsed|GresDrain|GresChunks") ||
            NOTE(site->loader, file,
                 "output taken without -d hides chunks; use 'scontrol show node -d'"));
}

static bool add_node(Site *site, const Record *record)
{
    uint32_t node = cluster_node_count(site->cluster);
    if (!record_get(record, "CPUTot") || !record_get(record, "State"))
        return FAIL(site->loader->error, record_head(record)->place,
                    "node '%.200s' lacks its CPUs or its state; if the output was cut short, take "
                    "it again",
                    record_head(record)->value);
    return site_add_nodes(site, record) && join_partitions(site, record, node) &&
           note_gaps(site, record, site->cluster->nodes.items[node].hardware);
}

bool scontrol_add(ClusterReading *reading, const InputFile *file, const Records *records)
{
    Site site = site_begin(reading, file);
    site.is_scontrol = true;
    for (size_t i = 0; i < records->count; i++)
        if (record_is(&records->items[i], "NodeName") && !add_node(&site, &records->items[i]))
            return false;
    /* Nodes added to an earlier file's cluster leave its settings alone. */
    if (site.first_node == 0 && !site_apply_settings(&site))
        return false;
    if (records->count > 0 && site.cluster->nodes.count == 0)
        return FAIL(site.loader->error, record_head(&records->items[0])->place,
                    "the cluster has no nodes yet; give the file that has them before this one");
    for (size_t i = 0; i < records->count; i++)
        if (record_is(&records->items[i], "PartitionName") &&
            !site_add_partition(&site, &records->items[i]))
            return false;
    return site_add_reservations(&site, records) &&
           site_note_layout_faults(&site, (Place){file->path, 0});
}
