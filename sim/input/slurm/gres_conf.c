/*
 * Finds the lines of a gres.conf that apply to each node. A node's lines are a chain, and nodes
 * with the same lines share one, so each kind of node is worked out once however many there are.
 */
#include "model/hostlist.h"
#include "model/rechunk.h"
#include "sim/input/slurm/gres_lines.h"
#include "sim/input/slurm/site.h"

typedef struct {
    uint32_t line;   /* the number of its record */
    uint32_t before; /* the rest of the chain, or NONE */
} ChainLink;

/* What a chain makes of one kind of hardware. */
typedef struct {
    const Hardware *hardware;
    const char *shortage; /* why such a node is drained, or NULL */
    bool is_undescribed;
} Outcome;

typedef struct {
    Site *site;
    const Records *records;
    Arena scratch;
    GresLine *lines;
    uint32_t line; /* the one being added */

    Interner chains;    /* of ChainLinks */
    uint32_t shared;    /* the chain of the lines without NodeName */
    uint32_t *chain_of; /* by node */

    Interner kinds; /* hardware and a chain */
    VECTOR(Outcome) outcomes;
    GresLines gathered;
} GresConf;

static bool extend(GresConf *conf, uint32_t *chain)
{
    ChainLink link = {conf->line, *chain};
    *chain = interner_add(&conf->chains, &conf->scratch, &link, sizeof link);
    return *chain != NONE;
}

/* Sites share a gres.conf between clusters, so strange names are no news. */
static bool extend_node(void *context, const char *name)
{
    GresConf *conf = context;
    uint32_t node = cluster_find_node(conf->site->cluster, name);
    return node == NONE || extend(conf, &conf->chain_of[node]);
}

static bool chain_lines(GresConf *conf)
{
    Loader *loader = conf->site->loader;
    const Records *records = conf->records;
    for (conf->line = 0; conf->line < records->count; conf->line++) {
        const Record *record = &records->items[conf->line];
        if (!gres_line_read(&conf->lines[conf->line], loader, record) ||
            (!record_get(record, "NodeName") && !extend(conf, &conf->shared)))
            return false;
    }
    for (uint32_t node = 0; node < cluster_node_count(conf->site->cluster); node++)
        conf->chain_of[node] = conf->shared;
    for (conf->line = 0; conf->line < records->count; conf->line++) {
        const Field *names = record_get(&records->items[conf->line], "NodeName");
        if (names && !(hostlist_check(loader, names->place, names->value) &&
                       hostlist_each(names->value, extend_node, conf)))
            return false;
    }
    return true;
}

/* Gathers a chain's lines in the order written, and tells whether they must list every GPU. */
static bool gather_lines(GresConf *conf, uint32_t chain, bool *is_complete)
{
    GresLines *lines = &conf->gathered;
    const Field *detection = NULL;
    bool has_gpus = false;
    for (lines->count = 0; chain != NONE;) {
        const ChainLink *link = conf->chains.keys.items[chain].bytes;
        if (!VECTOR_PUSH(&conf->scratch, lines, &conf->lines[link->line]))
            return false;
        if (!detection)
            detection = record_get(&conf->records->items[link->line], "AutoDetect");
        has_gpus |= conf->lines[link->line].gpus > 0;
        chain = link->before;
    }
    for (size_t i = 0; i < lines->count / 2; i++) {
        const GresLine *line = lines->items[i];
        lines->items[i] = lines->items[lines->count - 1 - i];
        lines->items[lines->count - 1 - i] = line;
    }
    *is_complete = has_gpus && (!detection || list_has(detection->value, "off"));
    return true;
}

static bool add_outcome(GresConf *conf, const Hardware *plain, uint32_t chain)
{
    Loader *loader = conf->site->loader;
    HardwareDraft draft;
    hardware_draft_begin(&draft, plain);
    draft.hardware.gpu_socket = NULL;
    bool is_complete = false;
    uint32_t described = 0;
    if (!gather_lines(conf, chain, &is_complete) ||
        !gres_lines_apply(&conf->gathered, loader, &draft.hardware, &described))
        return false;
    Outcome outcome = {
        .hardware = hardware_intern(&conf->site->cluster->hardware, loader->arena, &draft.hardware),
        .is_undescribed = !is_complete && described < plain->gpu_count};
    if (is_complete && described < plain->gpu_count) {
        Text reason = {0};
        text_printf(&reason, "gres/gpu count reported lower than configured (%u < %u)", described,
                    plain->gpu_count);
        outcome.shortage = text_keep(&reason, loader->arena);
        if (!outcome.shortage)
            return false;
    }
    return outcome.hardware && VECTOR_PUSH(&conf->scratch, &conf->outcomes, outcome);
}

static const Outcome *find_outcome(GresConf *conf, uint32_t node)
{
    const Hardware *plain = conf->site->cluster->nodes.items[node].hardware;
    uint64_t key[] = {(uintptr_t)plain, conf->chain_of[node]};
    uint32_t kind = interner_add(&conf->kinds, &conf->scratch, key, sizeof key);
    if (kind == NONE ||
        (kind == conf->outcomes.count && !add_outcome(conf, plain, conf->chain_of[node])))
        return NULL;
    return &conf->outcomes.items[kind];
}

static bool equip_nodes(GresConf *conf, Place file)
{
    static const char UNDESCRIBED[] = "the GPUs are taken from Gres=, and their sockets and links "
                                      "are unknown, since no gres.conf "
                                      "lists the devices and AutoDetect needs the hardware";
    Site *site = conf->site;
    NodeClasses drained = {0};
    NodeClasses undescribed = {0};
    for (uint32_t index = site->first_node; index < cluster_node_count(site->cluster); index++) {
        Node *node = &site->cluster->nodes.items[index];
        const Outcome *outcome = find_outcome(conf, index);
        if (!outcome)
            return false;
        if (outcome->shortage && node->start == NODE_STARTS_UP) {
            node->start = NODE_STARTS_DRAINED;
            node->reason = outcome->shortage;
        }
        node_set_hardware(node, outcome->hardware);
        if ((outcome->shortage &&
             !node_classes_add(&drained, &conf->scratch, outcome->shortage, index)) ||
            (outcome->is_undescribed &&
             !node_classes_add(&undescribed, &conf->scratch, UNDESCRIBED, index)))
            return false;
    }
    return node_classes_note(&undescribed, site->cluster, site->loader, file, "") &&
           node_classes_note(&drained, site->cluster, site->loader, file,
                             "drained, since the lines here lack GPUs or types of Gres=: ") &&
           site_note_layout_faults(site, file);
}

bool site_apply_gres(Site *site, Place file, const Records *records)
{
    GresConf conf = {.site = site, .records = records, .shared = NONE};
    conf.lines = ARENA_NEW(&conf.scratch, GresLine, records->count);
    conf.chain_of = ARENA_NEW(&conf.scratch, uint32_t, cluster_node_count(site->cluster));
    bool ok = conf.lines && conf.chain_of && chain_lines(&conf) && equip_nodes(&conf, file);
    arena_free(&conf.scratch);
    return ok;
}
