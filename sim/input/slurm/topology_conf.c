/* The records of a topology.conf. */
#include "model/hostlist.h"
#include "sim/input/cluster/topology_draft.h"
#include "sim/input/slurm/conf_file.h"
#include "sim/input/slurm/site.h"

static bool note_unknown(Loader *loader, Place place, const Strings *names)
{
    Text list = {0};
    HostlistWriter writer = {.out = &list};
    for (size_t i = 0; i < names->count; i++)
        hostlist_add(&writer, names->items[i]);
    hostlist_finish(&writer);
    bool ok = names->count == 0 ||
              NOTE(loader, place, "unknown nodes in the topology are passed over: %.400s",
                   text_string(&list));
    return text_free(&list) && ok;
}

static bool add_unit(Site *site, TopologyDraft *draft, TopologyKind kind, const Record *record)
{
    Loader *loader = site->loader;
    const Field *name = record_head(record);
    const Field *switches = kind == TOPOLOGY_TREE ? record_get(record, "Switches") : NULL;
    TopologyUnit unit = {.name = name->value};
    Strings unknown = {0};
    if (!record_check_keys(record, loader, "Nodes|Switches|LinkSpeed") ||
        !site_list_nodes(site, record_get(record, "Nodes"), &unit.members, &unknown) ||
        !topology_draft_add(draft, name->place, kind, &unit, switches ? switches->value : NULL))
        return false;
    return note_unknown(loader, name->place, &unknown);
}

bool site_add_topology(Site *site, TopologyKind kind, const Records *records)
{
    Loader *loader = site->loader;
    TopologyDraft draft = {.loader = loader, .cluster = site->cluster, .forgives_overlap = true};
    const Field *sizes = NULL;
    Numbers block_sizes = {0};
    for (size_t i = 0; i < records->count; i++) {
        const Record *record = &records->items[i];
        if (!record_is(record, "SwitchName|BlockName|BlockSizes|RingName"))
            return FAIL(loader->error, record_head(record)->place,
                        "a line of a topology begins with SwitchName, BlockName or BlockSizes");
        if (record_is(record, kind == TOPOLOGY_TREE ? "SwitchName" : "BlockName") &&
            !add_unit(site, &draft, kind, record))
            return false;
        if (record_is(record, "BlockSizes") && kind == TOPOLOGY_BLOCKS)
            sizes = record_head(record);
    }
    return field_numbers(loader, sizes, &block_sizes) &&
           (!sizes || topology_draft_size_blocks(&draft, sizes->place, &block_sizes)) &&
           topology_draft_finish(&draft);
}

static bool recognises(Span text)
{
    return word_is_among(slurm_leading_key(text), "SwitchName|BlockName");
}

static bool read_file(ClusterReading *reading, const InputFile *file)
{
    Site site = site_begin(reading, file);
    Records records = {0};
    bool is_tree = span_is(slurm_leading_key(file->text), "SwitchName");
    return conf_file_parse(&records, site.loader, file, "") &&
           site_add_topology(&site, is_tree ? TOPOLOGY_TREE : TOPOLOGY_BLOCKS, &records);
}

const ClusterFormat TOPOLOGY_CONF_FORMAT = {recognises, read_file};
