#include "sim/input/cluster/topology_draft.h"

#include "model/hostlist.h"

static bool report_overlap(TopologyDraft *draft, Place place, const char *name)
{
    const char *unit = draft->cluster->topology.kind == TOPOLOGY_TREE ? "switch" : "block";
    if (!draft->forgives_overlap)
        return FAIL(draft->loader->error, place, "'%s' belongs to a %s already; name it once", name,
                    unit);
    if (draft->has_noted_overlap)
        return true;
    draft->has_noted_overlap = true;
    return NOTE(draft->loader, place,
                "'%s' belongs to more than one %s; it and any like it count under the first only",
                name, unit);
}

static bool check_unit(const TopologyDraft *draft, Place place, TopologyKind kind,
                       const TopologyUnit *unit, const char *children)
{
    const Topology *topology = &draft->cluster->topology;
    Error *error = draft->loader->error;
    if (topology->units.count > draft->sources.count)
        return FAIL(error, place, "an earlier file gave the topology already; keep it in one file");
    if (topology->kind != TOPOLOGY_FLAT && topology->kind != kind)
        return FAIL(error, place, "a cluster has switches or blocks, not both");
    if (children && unit->members.count > 0)
        return FAIL(error, place, "a switch has nodes or switches below it, not both");
    if (interner_find_string(&draft->names, unit->name) != NONE)
        return FAIL(error, place, "'%.200s' is defined twice", unit->name);
    return !children || hostlist_check(draft->loader, place, children);
}

bool topology_draft_add(TopologyDraft *draft, Place place, TopologyKind kind,
                        const TopologyUnit *unit, const char *children)
{
    Arena *arena = draft->loader->arena;
    Cluster *cluster = draft->cluster;
    if (!check_unit(draft, place, kind, unit, children))
        return false;
    if (!draft->placed)
        draft->placed = ARENA_NEW(arena, Word, bits_words(cluster->nodes.count));
    TopologyUnit kept = {.name = intern_string(&draft->names, arena, unit->name), .parent = NONE};
    if (!draft->placed || !kept.name)
        return false;
    cluster->topology.kind = kind;
    for (size_t i = 0; i < unit->members.count; i++) {
        uint32_t node = unit->members.items[i];
        if (!(bits_has(draft->placed, node)
                  ? report_overlap(draft, place, cluster->nodes.items[node].name)
                  : VECTOR_PUSH(arena, &kept.members, node)))
            return false;
        bits_add(draft->placed, node);
    }
    return VECTOR_PUSH(arena, &cluster->topology.units, kept) &&
           VECTOR_PUSH(arena, &draft->sources, (UnitSource){place, children});
}

bool topology_draft_size_blocks(TopologyDraft *draft, Place place, const Numbers *sizes)
{
    if (draft->cluster->topology.kind != TOPOLOGY_BLOCKS)
        return FAIL(draft->loader->error, place,
                    "block sizes need blocks; add them, or remove this");
    for (size_t i = 0; i < sizes->count; i++) {
        int64_t size = sizes->items[i];
        int64_t before = sizes->items[i > 0 ? i - 1 : 0];
        if (size < 1 || size > MAX_NODES ||
            (i > 0 &&
             (size <= before || size % before != 0 || word_count((Word)(size / before)) != 1)))
            return FAIL(draft->loader->error, place,
                        "block sizes are from 1 to %d, and each is the one before times a power of "
                        "two, as in 18,36,144",
                        MAX_NODES);
    }
    draft->cluster->topology.block_sizes = *sizes;
    return true;
}

typedef struct {
    TopologyDraft *draft;
    uint32_t parent;
} Adoption;

static bool adopt(void *context, const char *name)
{
    const Adoption *adoption = context;
    TopologyDraft *draft = adoption->draft;
    Place place = draft->sources.items[adoption->parent].place;
    uint32_t child = interner_find_string(&draft->names, name);
    if (child == NONE)
        return FAIL(draft->loader->error, place,
                    "there is no switch '%s'; define it, or remove it here", name);
    TopologyUnit *unit = &draft->cluster->topology.units.items[child];
    if (unit->parent != NONE)
        return report_overlap(draft, place, name);
    unit->parent = adoption->parent;
    return true;
}

bool topology_draft_finish(TopologyDraft *draft)
{
    const TopologyUnit *units = draft->cluster->topology.units.items;
    for (uint32_t i = 0; i < draft->sources.count; i++) {
        const char *children = draft->sources.items[i].children;
        if (children && !hostlist_each(children, adopt, &(Adoption){draft, i}))
            return false;
    }
    for (uint32_t i = 0; i < draft->sources.count; i++) {
        uint32_t above = i;
        for (uint32_t level = 0; above != NONE && level < MAX_SWITCH_LEVELS; level++)
            above = units[above].parent;
        if (above != NONE)
            return FAIL(draft->loader->error, draft->sources.items[above].place,
                        "switch '%.200s' is part of a circle, or of over %d levels; make it a tree",
                        units[above].name, MAX_SWITCH_LEVELS);
    }
    return true;
}
