#include "sim/input/cluster/parts.h"
#include "sim/input/cluster/topology_draft.h"

static bool read_unit(TopologyDraft *draft, const Value *table, TopologyKind kind)
{
    Loader *loader = draft->loader;
    TopologyUnit unit = {0};
    const char *children = NULL;
    return read_keys(loader, table, KEYS("name", "nodes"),
                     kind == TOPOLOGY_TREE ? KEYS("switches") : NULL) &&
           read_required(loader, table, "name") &&
           (value_get(table, "switches") || read_required(loader, table, "nodes")) &&
           read_string(loader, value_get(table, "name"), &unit.name) &&
           read_members(loader, value_get(table, "nodes"), draft->cluster, &unit.members) &&
           read_list(loader, value_get(table, "switches"), &children) &&
           topology_draft_add(draft, table->place, kind, &unit, children);
}

static bool read_switch(void *context, const Value *table)
{
    return read_unit(context, table, TOPOLOGY_TREE);
}

static bool read_block(void *context, const Value *table)
{
    return read_unit(context, table, TOPOLOGY_BLOCKS);
}

bool topology_toml_read(ClusterReading *reading, const Value *document)
{
    Loader *loader = reading->loader;
    TopologyDraft draft = {.loader = loader, .cluster = reading->cluster};
    const Value *sizes = value_get(document, "block_sizes");
    Numbers block_sizes = {0};
    return read_tables(loader, value_get(document, "switches"), read_switch, &draft) &&
           read_tables(loader, value_get(document, "blocks"), read_block, &draft) &&
           read_numbers(loader, sizes, &block_sizes) &&
           (!sizes || topology_draft_size_blocks(&draft, sizes->place, &block_sizes)) &&
           topology_draft_finish(&draft);
}
