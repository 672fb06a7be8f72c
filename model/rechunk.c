#include "model/rechunk.h"

#include "model/node_classes.h"

void node_set_hardware(Node *node, const Hardware *hardware)
{
    if (node->reason && node->hardware && node->reason == node->hardware->layout_fault) {
        node->start = NODE_STARTS_UP;
        node->reason = NULL;
    }
    node->hardware = hardware;
    if (hardware->layout_fault && node->start == NODE_STARTS_UP) {
        node->start = NODE_STARTS_DRAINED;
        node->reason = hardware->layout_fault;
    }
}

/* What the new sizes make of one kind of node. */
typedef struct {
    const Hardware *hardware;
    const char *remark; /* "" if it takes them all */
} Change;

typedef struct {
    Cluster *cluster;
    Loader *loader;
    const Numbers *sizes;
    Arena scratch;
    Interner kinds; /* the addresses of the old hardware */
    VECTOR(Change) changes;
} Rechunking;

static void resize_domain(Domain *domain, const Numbers *sizes, const Counted *sharing,
                          Text *remark)
{
    /* Each size divides the next, so those that divide the count come first. */
    Numbers kept = {sizes->items, 0, 0};
    while (!sharing && domain->count <= MAX_CHUNKED_DEVICES && kept.count < sizes->count &&
           domain->count % sizes->items[kept.count] == 0)
        kept.count++;
    domain->layout.sizes = kept;
    if (kept.count == 0 || domain->layout.order.count != domain->count)
        domain->layout.order.count = 0;
    if (kept.count == sizes->count)
        return;
    text_printf(remark, "%sgpu:%s%s%u ", remark->length > 0 ? "; " : "", domain->type,
                domain->type[0] != '\0' ? ":" : "", domain->count);
    if (sharing)
        text_printf(remark, "is left without chunks, since the node has %s", sharing->name);
    else if (domain->count > MAX_CHUNKED_DEVICES)
        text_printf(remark, "is left without chunks, since they hold at most %d devices",
                    MAX_CHUNKED_DEVICES);
    else if (kept.count == 0)
        text_add(remark, "is left without chunks, since no size divides its count");
    else
        text_add(remark, "keeps only the chunk sizes that divide its count: ");
    numbers_describe(&kept, ",", remark);
}

static bool add_change(Rechunking *job, const Hardware *old)
{
    HardwareDraft draft;
    Text remark = {0};
    hardware_draft_begin(&draft, old);
    for (uint32_t i = 0; i < old->counted_count; i++)
        draft.counted[i].chunk_sizes.count = 0;
    for (uint32_t i = 0; i < old->domain_count; i++)
        resize_domain(&draft.domains[i], job->sizes, hardware_sharing(old), &remark);
    Change change = {hardware_intern(&job->cluster->hardware, job->loader->arena, &draft.hardware),
                     text_keep(&remark, &job->scratch)};
    return change.hardware && change.remark && VECTOR_PUSH(&job->scratch, &job->changes, change);
}

static bool change_nodes(Rechunking *job, Place place)
{
    static const char RESTORED[] = "back in service, since the layout that did not fit is replaced";
    NodeClasses remarks = {0};
    for (uint32_t index = 0; index < cluster_node_count(job->cluster); index++) {
        Node *node = &job->cluster->nodes.items[index];
        uint32_t kind =
            interner_add(&job->kinds, &job->scratch, &node->hardware, sizeof node->hardware);
        if (kind == NONE || (kind == job->changes.count && !add_change(job, node->hardware)))
            return false;
        const Change *change = &job->changes.items[kind];
        NodeStart before = node->start;
        node_set_hardware(node, change->hardware);
        if ((change->remark[0] != '\0' &&
             !node_classes_add(&remarks, &job->scratch, change->remark, index)) ||
            (node->start != before && !node_classes_add(&remarks, &job->scratch, RESTORED, index)))
            return false;
    }
    return node_classes_note(&remarks, job->cluster, job->loader, place, "");
}

bool cluster_rechunk(Cluster *cluster, Loader *loader, Place place, const Numbers *sizes)
{
    Rechunking job = {.cluster = cluster, .loader = loader, .sizes = sizes};
    bool ok = chunk_sizes_check(sizes, place, loader->error) && change_nodes(&job, place);
    arena_free(&job.scratch);
    return ok;
}

uint32_t cluster_next_chunk_size(const Cluster *cluster, uint32_t gpus)
{
    uint32_t next = NONE;
    for (size_t i = 0; i < cluster->pools.count; i++) {
        const Hardware *hardware = cluster->pools.items[i].hardware;
        for (const Domain *domain = hardware->domains;
             domain < hardware->domains + hardware->domain_count; domain++)
            for (uint32_t level = 0; level < domain->level_count; level++)
                if (domain->levels[level].size > gpus)
                    next = min_u32(next, domain->levels[level].size);
    }
    return next;
}
