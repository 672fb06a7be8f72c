/* A slurm.conf, with the gres.conf and topology.conf beside it. */
#include "model/hostlist.h"
#include "sim/input/slurm/conf_file.h"
#include "sim/input/slurm/site.h"

/* A kind of record, whose lines are read together since they need all those of the kinds before. */
typedef struct {
    const char *key;
    bool (*add)(Site *site, const Record *record);
    const char *keys; /* those it may have, if it can take them from a DEFAULT record */
} RecordKind;

static const RecordKind KINDS[] = {
    {"NodeName", site_add_nodes,
     "BcastAddr|Boards|CoreSpecCount|CoresPerSocket|CpuBind|CPUs|CpuSpecList|Feature|Features|Gres|"
     "MemSpecLimit|NodeAddr|NodeHostname|Parameters|Port|Procs|RealMemory|Reason|"
     "RestrictedCoresPerGPU|Sockets|SocketsPerBoard|State|SuspendTime|ThreadsPerCore|TmpDisk|"
     "Topology|TRESWeights|Weight"},
    {"NodeSet", site_add_node_set, NULL},
    {"DownNodes", site_mark_down, NULL},
    {"PartitionName", site_add_partition,
     "AllocNodes|AllowAccounts|AllowGroups|AllowQos|Alternate|CpuBind|Default|DefaultTime|"
     "DefCpuPerGPU|DefMemPerCPU|DefMemPerGPU|DefMemPerNode|DenyAccounts|DenyQos|DisableRootJobs|"
     "Exclusive|ExclusiveTopo|ExclusiveUser|GraceTime|Hidden|JobDefaults|LLN|MaxCPUsPerNode|"
     "MaxCPUsPerSocket|MaxMemPerCPU|MaxMemPerNode|MaxNodes|MaxTime|MinNodes|Nodes|OverSubscribe|"
     "OverTimeLimit|PowerDownOnIdle|PreemptMode|Priority|PriorityJobFactor|PriorityTier|QOS|"
     "ReqResv|ResumeTimeout|RootOnly|SelectTypeParameters|Shared|State|SuspendTime|SuspendTimeout|"
     "Topology|TRESBillingWeights"},
};

static bool check_node_count(const Records *records, Error *error)
{
    ClusterTotals totals = {0};
    for (size_t i = 0; i < records->count; i++) {
        const Field *head = record_head(&records->items[i]);
        if (record_is(&records->items[i], "NodeName") && !span_is(span_of(head->value), "DEFAULT"))
            totals.nodes += hostlist_size(head->value);
        if (!cluster_totals_check(totals, head->place, error))
            return false;
    }
    return true;
}

static bool gather_settings(Site *site, const Records *records)
{
    for (size_t i = 0; i < records->count; i++) {
        const Record *record = &records->items[i];
        if (record_is(record, "AutoDetect|Name") || record_get(record, "File"))
            return FAIL(site->loader->error, record_head(record)->place,
                        "this is a line of a gres.conf; give the slurm.conf, and keep gres.conf "
                        "beside it");
        if (record_is(record, "NodeName|NodeSet|DownNodes|PartitionName|FrontendName"))
            continue;
        for (size_t field = 0; field < record->fields.count; field++)
            if (!site_check_setting(site, &record->fields.items[field]))
                return false;
        if (!record_merge(&site->settings, site->loader, record, 0))
            return false;
    }
    return true;
}

static bool add_records(Site *site, const Records *records, const RecordKind *kind)
{
    Record defaults = {0};
    for (size_t i = 0; i < records->count; i++) {
        Record record = records->items[i];
        if (!record_is(&record, kind->key))
            continue;
        if (kind->keys && !record_check_keys(&record, site->loader, kind->keys))
            return false;
        record.defaults = &defaults;
        bool is_default = kind->keys && span_is(span_of(record_head(&record)->value), "DEFAULT");
        if (!(is_default ? record_merge(&defaults, site->loader, &record, 1)
                         : kind->add(site, &record)))
            return false;
    }
    return true;
}

/* Slurm would refuse every job that names no partition, which would leave little to simulate. */
static bool settle_default_partition(Site *site)
{
    const Cluster *cluster = site->cluster;
    Place file = {site->path, 0};
    for (size_t i = 0; i < cluster->partitions.count; i++)
        if (cluster->partitions.items[i].is_default)
            return true;
    if (cluster->partitions.count > 0)
        return NOTE(site->loader, file, "no partition has Default=YES, so '%.200s' is the default",
                    cluster->partitions.items[0].name);
    Field fields[] = {{"PartitionName", "batch", file}, {"Nodes", "ALL", file}};
    return NOTE(site->loader, file, "there is no partition, so all nodes form one, 'batch'") &&
           site_add_partition(site, &(Record){.fields = {fields, COUNT_OF(fields), 0}});
}

/* Parses the file of this name beside the slurm.conf. Without one, `place` is left alone. */
static bool parse_beside(const Site *site, const char *name, Records *records, Place *place)
{
    const char *path = file_resolve(site->loader->arena, (Place){site->path, 1}, name);
    InputFile file;
    if (!path || !file_exists(path))
        return path != NULL;
    *place = (Place){path, 0};
    return file_read(&file, site->loader, NOWHERE, path, FILE_WHOLE) &&
           conf_file_parse(records, site->loader, &file,
                           record_value(&site->settings, "ClusterName"));
}

static bool read_gres(Site *site)
{
    Records records = {0};
    Place file = {site->path, 0};
    return parse_beside(site, "gres.conf", &records, &file) &&
           site_apply_gres(site, file, &records);
}

static bool read_topology(Site *site)
{
    const Field *plugin = record_get(&site->settings, "TopologyPlugin");
    const char *yaml = file_resolve(site->loader->arena, (Place){site->path, 1}, "topology.yaml");
    if (!yaml || (file_exists(yaml) &&
                  !NOTE(site->loader, (Place){yaml, 0}, "this is not read; write a topology.conf")))
        return false;
    if (!plugin || list_has(plugin->value, "topology/none|topology/default|topology/flat"))
        return true;
    bool is_tree = list_has(plugin->value, "topology/tree");
    if (!is_tree && !list_has(plugin->value, "topology/block"))
        return site_note_unmodelled(site, plugin, "this topology");
    Records records = {0};
    Place file = NOWHERE;
    if (!parse_beside(site, "topology.conf", &records, &file) ||
        !site_add_topology(site, is_tree ? TOPOLOGY_TREE : TOPOLOGY_BLOCKS, &records))
        return false;
    return site->cluster->topology.kind != TOPOLOGY_FLAT ||
           NOTE(site->loader, plugin->place,
                "no topology.conf beside this file has %s, so the topology is flat",
                is_tree ? "switches" : "blocks");
}

static bool recognises(Span text)
{
    return slurm_leading_key(text).length > 0;
}

static bool read_file(ClusterReading *reading, const InputFile *file)
{
    Site site = site_begin(reading, file);
    Records records = {0};
    if (!conf_file_parse(&records, site.loader, file, "") ||
        !check_node_count(&records, site.loader->error) || !gather_settings(&site, &records) ||
        !site_apply_settings(&site))
        return false;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (!add_records(&site, &records, &KINDS[i]))
            return false;
    if (site.cluster->nodes.count == 0)
        return FAIL(site.loader->error, (Place){file->path, 1},
                    "there is no NodeName line; if the nodes are dynamic, give the output of "
                    "'scontrol show node -d' instead");
    return settle_default_partition(&site) && site_apply_power_saving(&site) && read_gres(&site) &&
           read_topology(&site);
}

const ClusterFormat SLURM_CONF_FORMAT = {recognises, read_file};
