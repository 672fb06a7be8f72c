#include "sim/study/tune/proposal.h"

#include "model/node_classes.h"

enum { FIRST_RENDER_DEVICE = 128 };

/* Sorts the domains of a cluster's nodes into those that can share a line of gres.conf. */
typedef struct {
    Loader *loader;
    const ProposalTerms *terms;
    NodeClasses kinds;   /* by a key that tells them apart */
    Proposals proposals; /* for each kind */
    NodeClasses remarks;
    Text key;
} Survey;

static const char *reason_to_skip(const ProposalTerms *terms, const Hardware *hardware,
                                  const Domain *domain)
{
    if (hardware_sharing(hardware))
        return "gets no proposal, since mps and shard rule out chunks";
    if (domain->count > MAX_LINKED_GPUS)
        return "gets no proposal, since it has too many devices to have links";
    if (terms->table && terms->table->matrix.count != domain->count)
        return "gets no proposal, since --topo has another number of GPUs";
    if (!terms->table && !hardware->written_links && !terms->takes_unlinked)
        return "gets no proposal, since it has no Links";
    return NULL;
}

static bool remark(Survey *survey, uint32_t node, const Domain *domain, const char *words)
{
    text_clear(&survey->key);
    text_printf(&survey->key, "gpu:%s%s%u %s", domain->type, domain->type[0] != '\0' ? ":" : "",
                domain->count, words);
    return !survey->key.failed && node_classes_add(&survey->remarks, survey->loader->arena,
                                                   text_string(&survey->key), node);
}

static int64_t written_links(const Hardware *hardware, const Domain *domain, uint32_t from,
                             uint32_t to)
{
    size_t cell = (size_t)(domain->first + from) * hardware->gpu_count + domain->first + to;
    return hardware->written_links ? max_i64(hardware->written_links[cell], 0) : 0;
}

static bool copy_links(LinkMatrix *matrix, Arena *arena, const Hardware *hardware,
                       const Domain *domain, bool *is_lopsided)
{
    uint32_t count = domain->count;
    *matrix = (LinkMatrix){count, ARENA_NEW(arena, uint16_t, (size_t)count * count)};
    for (uint32_t a = 0; matrix->links && a < count; a++) {
        for (uint32_t b = 0; b < count; b++) {
            int64_t there = written_links(hardware, domain, a, b);
            int64_t back = written_links(hardware, domain, b, a);
            matrix->links[a * count + b] = (uint16_t)(a == b ? 0 : min_i64(there, back));
            *is_lopsided |= there != back;
        }
    }
    return matrix->links != NULL;
}

/* Puts nodes that share their hardware into the class for one of its domains. */
static bool add_domain(Survey *survey, const NodeList *nodes, const Hardware *hardware,
                       const Domain *domain)
{
    Arena *arena = survey->loader->arena;
    const char *words = reason_to_skip(survey->terms, hardware, domain);
    NodeList *members = NULL;
    if (!words) {
        Proposal proposal = {.type = domain->type, .first = domain->first};
        bool is_lopsided = false;
        if (survey->terms->table)
            proposal.table = *survey->terms->table;
        else if (!copy_links(&proposal.table.matrix, arena, hardware, domain, &is_lopsided))
            return false;
        words = is_lopsided ? "has Links that differ by direction; the lesser count is used" : NULL;
        text_clear(&survey->key);
        text_printf(&survey->key, "%s %u", domain->type, domain->first);
        for (uint32_t cell = 0; cell < domain->count * domain->count; cell++)
            text_printf(&survey->key, " %u", proposal.table.matrix.links[cell]);
        members = survey->key.failed
                      ? NULL
                      : node_classes_open(&survey->kinds, arena, text_string(&survey->key));
        if (!members || (survey->kinds.members.count > survey->proposals.count &&
                         !VECTOR_PUSH(arena, &survey->proposals, proposal)))
            return false;
    }
    for (size_t i = 0; i < nodes->count; i++)
        if ((members && !VECTOR_PUSH(arena, members, nodes->items[i])) ||
            (words && !remark(survey, nodes->items[i], domain, words)))
            return false;
    return true;
}

static bool add_domains(Survey *survey)
{
    const Cluster *cluster = survey->terms->cluster;
    Arena *arena = survey->loader->arena;
    Interner addresses = {0};
    NodeList *by_hardware = ARENA_NEW(arena, NodeList, cluster->hardware.kinds.count);
    if (!by_hardware)
        return false;
    for (uint32_t node = 0; node < cluster_node_count(cluster); node++) {
        const Hardware *hardware = cluster->nodes.items[node].hardware;
        uint32_t kind = interner_add(&addresses, arena, &hardware, sizeof hardware);
        if (kind == NONE || !VECTOR_PUSH(arena, &by_hardware[kind], node))
            return false;
    }
    for (const NodeList *nodes = by_hardware; nodes < by_hardware + interner_count(&addresses);
         nodes++) {
        const Hardware *hardware = cluster->nodes.items[nodes->items[0]].hardware;
        for (uint32_t i = 0; i < hardware->domain_count; i++)
            if (hardware->domains[i].count > 0 &&
                !add_domain(survey, nodes, hardware, &hardware->domains[i]))
                return false;
    }
    return node_classes_note(&survey->remarks, cluster, survey->loader, NOWHERE, "");
}

static size_t gpus_of_kind(const Survey *survey, size_t kind)
{
    return survey->kinds.members.items[kind].count *
           survey->proposals.items[kind].table.matrix.count;
}

static bool list_largest_first(Survey *survey, Proposals *proposals)
{
    const Cluster *cluster = survey->terms->cluster;
    Arena *arena = survey->loader->arena;
    while (proposals->count < survey->proposals.count) {
        size_t largest = 0;
        for (size_t kind = 1; kind < survey->proposals.count; kind++)
            if (gpus_of_kind(survey, kind) > gpus_of_kind(survey, largest))
                largest = kind;
        NodeList *members = &survey->kinds.members.items[largest];
        const Word *nodes = cluster_node_set(cluster, arena, members);
        if (!nodes)
            return false;
        Text names = {0};
        cluster_describe_nodes(cluster, nodes, &names);
        Proposal proposal = survey->proposals.items[largest];
        proposal.nodes = text_keep(&names, arena);
        if (!proposal.nodes || !VECTOR_PUSH(arena, proposals, proposal))
            return false;
        members->count = 0;
    }
    return true;
}

static bool survey_cluster(Proposals *proposals, Loader *loader, const ProposalTerms *terms)
{
    Survey survey = {.loader = loader, .terms = terms};
    bool ok = add_domains(&survey) && list_largest_first(&survey, proposals);
    text_free(&survey.key);
    if (!ok || proposals->count > 0)
        return ok;
    if (terms->table)
        return FAIL(loader->error, (Place){"--topo", 0},
                    "no node of the cluster can chunk %u GPUs of one type; give the table of one "
                    "of its nodes",
                    terms->table->matrix.count);
    return FAIL(loader->error, NOWHERE,
                "the cluster has no GPUs with Links that can be chunked; give --topo FILE with the "
                "output of 'nvidia-smi topo -m' or 'rocm-smi --shownodesbw'");
}

static bool tune(Proposal *proposal, Loader *loader, const Numbers *sizes)
{
    const LinkMatrix *matrix = &proposal->table.matrix;
    ChunkLayout *layout = &proposal->layout;
    if (sizes->count == 0)
        return chunk_layout_tune(layout, loader->arena, matrix);
    layout->sizes = *sizes;
    return chunk_layout_fits(layout, matrix->count, (Place){"--chunk-sizes", 0}, loader->error) &&
           chunk_order_tune(layout, loader->arena, matrix);
}

bool proposals_make(Proposals *proposals, Loader *loader, const ProposalTerms *terms)
{
    bool ok = terms->cluster ? survey_cluster(proposals, loader, terms)
                             : VECTOR_PUSH(loader->arena, proposals,
                                           (Proposal){.type = "", .table = *terms->table});
    for (size_t i = 0; ok && i < proposals->count; i++)
        ok = tune(&proposals->items[i], loader, &terms->sizes);
    return ok;
}

void proposal_add_gres_line(Text *out, const Proposal *proposal)
{
    uint32_t count = proposal->table.matrix.count;
    uint32_t first = proposal->first + (proposal->table.is_amd ? FIRST_RENDER_DEVICE : 0);
    if (proposal->nodes)
        text_printf(out, "NodeName=%s ", proposal->nodes);
    text_printf(out, "Name=gpu%s%s File=/dev/%s", proposal->type[0] != '\0' ? " Type=" : "",
                proposal->type, proposal->table.is_amd ? "dri/renderD" : "nvidia");
    if (count == 1)
        text_printf(out, "%u", first);
    else
        text_printf(out, "[%u-%u]", first, first + count - 1);
    text_add(out, " ChunkSizes=");
    numbers_describe(&proposal->layout.sizes, ",", out);
    text_add(out, " ChunkOrder=");
    numbers_describe(&proposal->layout.order, ",", out);
}
