#include "model/mend.h"

#include <string.h>

/* A request being changed. */
typedef struct {
    const Cluster *cluster;
    const Shape *shape;   /* as it was asked */
    const Domain *domain; /* the GPUs to ask for, or NULL */
    bool takes_one_node;  /* that change is among the chosen */
    Request request;
    Amounts amounts;
    Text *phrase;
} Mending;

/* Makes one change and says which, or returns false if the request has nothing of the kind. */
typedef bool Change(Mending *mending);

static bool say(Mending *mending, bool applies, const char *words)
{
    if (applies)
        text_printf(mending->phrase, "%s%s", mending->phrase->length > 0 ? ", and " : "", words);
    return applies;
}

static bool drop(Mending *mending, const char **option, const char *words)
{
    bool was_given = *option != NULL;
    *option = NULL;
    return say(mending, was_given, words);
}

/* Turns a request for part of a GPU into one for all of it, and returns whether it was one. */
static bool give_up_sharing(Request *request)
{
    const Counted *sharing = request_sharing(request);
    bool was_shared = sharing || request->gpu_milli > 0;
    request->gpu_milli = 0;
    if (!sharing)
        return was_shared;
    Counted *last = &request->counted[--request->counted_kinds];
    request->counted[sharing - request->counted] = *last;
    memset(last, 0, sizeof *last);
    if (request->gpu_kinds == 0)
        request->gpus[request->gpu_kinds++] = (GpuAsk){request->sharing_type, .per_node = 1};
    request->sharing_type = NULL;
    return true;
}

/* The smallest chunk that holds them, or else whole nodes. */
static bool ask_gpus_by_node(Mending *mending)
{
    const Domain *domain = mending->domain;
    Request *request = &mending->request;
    if (!domain)
        return false;
    bool is_whole = !give_up_sharing(request);
    if (request->gpu_kinds != 1)
        return false;
    int64_t gpus = max_i64(shape_asked_gpus(mending->shape), 1);
    uint32_t size = (uint32_t)min_i64(gpus, domain->count);
    while (domain_is_chunked(domain) && domain_level(domain, size) == NONE)
        size++;
    bool needs_type =
        request->gpus[0].type || mending->shape->nearest_rule == RULE_CHUNK_NEEDS_TYPE;
    request->gpus[0] =
        (GpuAsk){needs_type && domain->type[0] != '\0' ? domain->type : NULL, .per_node = size};
    int64_t nodes = mending->takes_one_node ? 1 : divide_up(gpus, size);
    request->min_nodes = request->max_nodes = (uint32_t)min_i64(nodes, MAX_COUNT);
    if (request->flags & ASK_AS_TOTALS)
        request->cpus_per_task = (uint32_t)divide_up(request->total_cpus, request->min_nodes);
    request->flags &= ~(uint32_t)ASK_AS_TOTALS;
    say(mending, !is_whole, "ask for a whole GPU with ");
    say(mending, is_whole,
        nodes * size < gpus ? "ask for fewer GPUs with " : "ask for its GPUs with ");
    text_printf(mending->phrase, "-N%u --gres=gpu:%s%s%u", request->min_nodes,
                request->gpus[0].type ? domain->type : "", request->gpus[0].type ? ":" : "", size);
    return true;
}

static bool drop_memory(Mending *mending)
{
    bool was_given = mending->request.memory_basis != MEMORY_UNSET;
    mending->request.memory_basis = MEMORY_UNSET;
    mending->amounts.memory = 0;
    return say(mending, was_given, "leave out its memory request");
}

static bool drop_time_limit(Mending *mending)
{
    bool was_given =
        mending->amounts.time_limit != NEVER || (mending->request.flags & ASK_UNLIMITED_TIME);
    mending->request.flags &= ~(uint32_t)ASK_UNLIMITED_TIME;
    mending->amounts.time_limit = NEVER;
    return say(mending, was_given, "leave out --time");
}

/* For a partition in which leaving it out is no help. */
static bool give_time_limit(Mending *mending)
{
    const Partition *partition = &mending->cluster->partitions.items[mending->shape->partition];
    if (partition->default_time > 0 || partition->max_time == 0)
        return false;
    mending->request.flags &= ~(uint32_t)ASK_UNLIMITED_TIME;
    mending->amounts.time_limit = partition->max_time != NEVER ? partition->max_time : MINUTE;
    return say(mending, true, "give a --time that its partition allows");
}

static bool drop_gres_flags(Mending *mending)
{
    uint32_t given = mending->request.flags & (ASK_ENFORCE_LINKS | ASK_ENFORCE_BINDING);
    mending->request.flags &= ~given;
    return say(mending, given != 0, "leave out --gres-flags");
}

static bool drop_constraint(Mending *mending)
{
    return drop(mending, &mending->request.constraint, "leave out --constraint");
}

static bool require_feature(Mending *mending)
{
    if (mending->shape->refusal != RULE_FEATURE_REQUIRED)
        return false;
    mending->request.constraint =
        mending->cluster->partitions.items[mending->shape->partition].required_features.items[0];
    say(mending, true, "give --constraint=");
    text_add(mending->phrase, mending->request.constraint);
    return true;
}

static bool drop_node_lists(Mending *mending)
{
    bool had_list = drop(mending, &mending->request.nodelist, "leave out --nodelist");
    return drop(mending, &mending->request.exclude, "leave out --exclude") || had_list;
}

static bool drop_reservation(Mending *mending)
{
    return drop(mending, &mending->request.reservation, "leave out --reservation");
}

static bool drop_partition(Mending *mending)
{
    return drop(mending, &mending->request.partition, "use the default partition");
}

static bool drop_cpus(Mending *mending)
{
    Request *request = &mending->request;
    bool was_given = (request->tasks | request->tasks_per_node | request->tasks_per_gpu |
                      request->cpus_per_task | request->cpus_per_gpu | request->min_cpus |
                      request->total_cpus) != 0;
    request->tasks = request->tasks_per_node = request->tasks_per_gpu = 0;
    request->cpus_per_task = request->cpus_per_gpu = request->min_cpus = request->total_cpus = 0;
    return say(mending, was_given, "leave out its task and CPU counts");
}

static bool take_one_node(Mending *mending)
{
    if (mending->domain)
        return true; /* ask_gpus_by_node() has seen to it */
    bool had_more = mending->request.max_nodes > 1;
    mending->request.min_nodes = mending->request.max_nodes = 1;
    return say(mending, had_more, "run on one node only");
}

/* The gentlest come first. The first and the last are known by their places. */
static Change *const CHANGES[] = {ask_gpus_by_node, require_feature, drop_memory,
                                  drop_time_limit,  give_time_limit, drop_gres_flags,
                                  drop_cpus,        drop_node_lists, drop_constraint,
                                  drop_reservation, drop_partition,  take_one_node};

/* False when memory runs out. */
static bool judge(const Rejection *rejection, const Request *request, const Amounts *amounts,
                  bool *is_admitted)
{
    const Request *shared = request_intern(rejection->requests, request);
    const Routes *routes = shared ? admission_routes(rejection->admission, shared) : NULL;
    if (!routes)
        return false;
    Verdict verdict = admission_judge(rejection->admission, routes->items[0], amounts);
    *is_admitted = verdict.rule == RULE_NONE && verdict.hold == REASON_NONE;
    return true;
}

/* Leaves the phrase empty unless the chosen changes all apply and get the request admitted. */
static bool try_changes(const Rejection *rejection, const Domain *domain, Word chosen, Text *phrase)
{
    Mending mending = {.cluster = rejection->admission->maker.cluster,
                       .shape = rejection->shape,
                       .domain = domain,
                       .takes_one_node = chosen >> (COUNT_OF(CHANGES) - 1),
                       .request = *rejection->shape->request,
                       .amounts = rejection->amounts,
                       .phrase = phrase};
    bool applies = true;
    for (; applies && chosen != 0; chosen &= chosen - 1)
        applies = CHANGES[word_lowest(chosen)](&mending);
    bool is_admitted = false;
    bool ok = !applies || judge(rejection, &mending.request, &mending.amounts, &is_admitted);
    if (!is_admitted)
        text_clear(phrase);
    return ok;
}

/* The type that was asked for if some node has it, or else each type in turn. */
static bool try_on_each_type(const Rejection *rejection, Word chosen, Text *phrase)
{
    const Cluster *cluster = rejection->admission->maker.cluster;
    const Request *request = rejection->shape->request;
    const char *type = request->sharing_type ? request->sharing_type : request->gpus[0].type;
    bool ok = true;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < cluster->pools.count; i++) {
            const Hardware *hardware = cluster->pools.items[i].hardware;
            for (uint32_t domain = 0; ok && phrase->length == 0 && domain < hardware->domain_count;
                 domain++)
                if (hardware->domains[domain].count > 0 &&
                    (round == 0) == (!type || hardware_find_domain(hardware, type) == domain))
                    ok = try_changes(rejection, &hardware->domains[domain], chosen, phrase);
        }
    }
    return ok;
}

bool mend_describe(const Rejection *rejection, Text *out)
{
    enum { MOST_CHANGES = 3 };
    Text phrase = {0};
    /* If something other than admission refused it, any change would seem to help. */
    bool is_admitted = false;
    bool ok = judge(rejection, rejection->shape->request, &rejection->amounts, &is_admitted);
    for (uint32_t count = 1; !is_admitted && count <= MOST_CHANGES; count++)
        for (Word chosen = 1; ok && phrase.length == 0 && chosen < (Word)1 << COUNT_OF(CHANGES);
             chosen++)
            if (word_count(chosen) == count)
                ok = chosen & 1U ? try_on_each_type(rejection, chosen, &phrase)
                                 : try_changes(rejection, NULL, chosen, &phrase);
    text_add(out, text_string(&phrase));
    return text_free(&phrase) && ok;
}
