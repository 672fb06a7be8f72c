/*
 * Fragmentation gradient descent: a job goes where it adds least to the free GPU capacity that a
 * typical job could not use. Sums are of whole numbers, so that no change scores exactly 50.
 */
#include <math.h>
#include <stdlib.h>

#include "model/base/bits.h"
#include "sim/alloc/packing/scores.h"

#define TOP_SCORE 100.0

enum {
    TYPICAL_PERCENT = 95,
    MOST_TYPICAL = 256,
    GROWTH_BETWEEN_SURVEYS = 8, /* the arrivals grow by one part in so many */
    MEMOS_A_NODE = 64,
};

typedef struct {
    chunksim_ask ask;
    uint32_t request;
    int64_t jobs;
} Typical;

/* Which typical requests may use a node. */
typedef struct {
    Word allowed[MOST_TYPICAL / WORD_BITS];
    uint64_t hash;
} Audience;

/* What is free on a node. */
typedef struct {
    const Audience *audience;
    int64_t millicpus;
    uint32_t empty_gpus;
    uint32_t part_count;
    uint32_t *parts; /* the thousandths free on each shared GPU */
} Vacancy;

/* Most nodes are as they were when a like job last came, or as some other node is. */
typedef struct {
    uint64_t key;
    int score;
} Memo;

typedef struct {
    Random ranks;
    uint64_t surveyed; /* the arrivals at the last survey... */
    uint64_t settled;  /* ...and at the last by which a job was started */
    Typical *typical;
    uint32_t typical_count, typical_room;
    int64_t typical_jobs;
    Audience *audiences; /* by node */
    uint32_t *examples;  /* by pool, its first node */
    bool splits_pools;   /* two nodes of a pool have different audiences */
    Memo *memos;
    size_t memo_mask;
    chunksim_ask ask; /* of the job at hand */
    uint64_t ask_hash;
    uint32_t parts[MAX_NODE_GPUS];
} Fgd;

static void start(void *self, const chunksim_view *view)
{
    Fgd *fgd = self;
    size_t nodes = chunksim_node_count(view);
    size_t memos = MEMOS_A_NODE;
    while (memos < nodes * MEMOS_A_NODE && memos < MAX_NODES)
        memos *= 2;
    fgd->ranks = random_stream(chunksim_seed(view), "ranks");
    fgd->audiences = chunksim_alloc(view, nodes, sizeof(Audience));
    fgd->examples = chunksim_alloc(view, nodes, sizeof(uint32_t));
    for (uint32_t node = (uint32_t)nodes; fgd->examples && node-- > 0;)
        fgd->examples[chunksim_node_pool(view, node)] = node;
    fgd->memos = chunksim_alloc(view, memos, sizeof(Memo));
    fgd->memo_mask = memos - 1;
}

static int compare_typical(const void *left, const void *right)
{
    const Typical *a = left;
    const Typical *b = right;
    if (a->jobs != b->jobs)
        return compare_i64(b->jobs, a->jobs);
    if (a->ask.millicpus != b->ask.millicpus)
        return compare_i64(b->ask.millicpus, a->ask.millicpus);
    int by_gpus = compare_i64((int64_t)b->ask.gpus * b->ask.gpu_milli,
                              (int64_t)a->ask.gpus * a->ask.gpu_milli);
    return by_gpus != 0 ? by_gpus : compare_i64(a->request, b->request);
}

static void find_audiences(Fgd *fgd, const chunksim_view *view)
{
    fgd->splits_pools = false;
    for (uint32_t node = 0; node < chunksim_node_count(view); node++) {
        Audience *audience = &fgd->audiences[node];
        *audience = (Audience){.hash = hash_mix(0, fgd->surveyed)};
        for (uint32_t i = 0; i < fgd->typical_count; i++) {
            if (chunksim_request_allows(view, fgd->typical[i].request, node)) {
                bits_add(audience->allowed, i);
                audience->hash = hash_mix(audience->hash, i + 1);
            }
        }
        uint32_t example = fgd->examples[chunksim_node_pool(view, node)];
        fgd->splits_pools |= audience->hash != fgd->audiences[example].hash;
    }
}

/* Finds the commonest requests so far. False when memory runs out. */
static bool survey(Fgd *fgd, const chunksim_view *view)
{
    uint32_t count = chunksim_request_count(view);
    if (count > fgd->typical_room) {
        fgd->typical_room = 2 * count;
        fgd->typical = chunksim_alloc(view, fgd->typical_room, sizeof(Typical));
    }
    if (!fgd->typical)
        return false;
    int64_t jobs = 0;
    for (uint32_t i = 0; i < count; i++) {
        fgd->typical[i] =
            (Typical){chunksim_request_ask(view, i), i, (int64_t)chunksim_request_jobs(view, i)};
        jobs += fgd->typical[i].jobs;
    }
    qsort(fgd->typical, count, sizeof(Typical), compare_typical);
    fgd->typical_jobs = fgd->typical_count = 0;
    while (fgd->typical_count < MOST_TYPICAL && fgd->typical_jobs * 100 < jobs * TYPICAL_PERCENT)
        fgd->typical_jobs += fgd->typical[fgd->typical_count++].jobs;
    fgd->surveyed = chunksim_arrivals(view);
    find_audiences(fgd, view);
    return true;
}

/* Only a start makes a survey last, since a queue is free to skip any other proposal. */
static bool is_survey_due(const Fgd *fgd, const chunksim_view *view)
{
    uint64_t arrivals = chunksim_arrivals(view);
    return arrivals > fgd->settled + fgd->settled / GROWTH_BETWEEN_SURVEYS &&
           arrivals != fgd->surveyed;
}

static Vacancy vacancy_of(Fgd *fgd, const chunksim_view *view, uint32_t node)
{
    chunksim_vacancy all = chunksim_node_vacancy(view, node);
    Vacancy vacancy = {.audience = &fgd->audiences[node],
                       .millicpus = free_millicpus(view, node),
                       .empty_gpus = all.whole,
                       .parts = fgd->parts};
    for (uint32_t gpu = 0, unseen = all.shared_milli; unseen > 0; gpu++) {
        uint32_t part = chunksim_gpu_free_milli(view, node, gpu) % MILLI;
        vacancy.parts[vacancy.part_count] = part;
        vacancy.part_count += part > 0;
        unseen -= part;
    }
    return vacancy;
}

/* The free thousandths that each typical job could not use, added up. */
static int64_t waste(const Fgd *fgd, const Vacancy *vacancy)
{
    int64_t all = (int64_t)vacancy->empty_gpus * MILLI;
    for (uint32_t i = 0; i < vacancy->part_count; i++)
        all += vacancy->parts[i];
    int64_t sum = all * fgd->typical_jobs;
    FOR_EACH_BIT (index, vacancy->audience->allowed, MOST_TYPICAL / WORD_BITS) {
        const chunksim_ask *ask = &fgd->typical[index].ask;
        if (ask->gpus == 0 || ask->millicpus > vacancy->millicpus)
            continue;
        int64_t usable = vacancy->empty_gpus >= ask->gpus ? vacancy->empty_gpus * MILLI : 0;
        for (uint32_t i = 0; i < vacancy->part_count; i++)
            usable += vacancy->parts[i] >= ask->gpu_milli ? vacancy->parts[i] : 0;
        sum -= usable * fgd->typical[index].jobs;
    }
    return sum;
}

/* The score for putting the job on empty GPUs, or on a shared one that has `free` thousandths. */
static int score_on(const Fgd *fgd, Vacancy vacancy, int64_t waste_before, uint32_t free)
{
    uint32_t part = 0;
    while (part < vacancy.part_count && vacancy.parts[part] != free)
        part++;
    if (free == MILLI)
        vacancy.empty_gpus -= min_u32(fgd->ask.gpus, vacancy.empty_gpus);
    bool shares = fgd->ask.gpu_milli < MILLI && part < MAX_NODE_GPUS;
    if (shares) {
        vacancy.part_count += free == MILLI;
        vacancy.parts[part] = free - fgd->ask.gpu_milli;
    }
    vacancy.millicpus -= fgd->ask.millicpus;
    double gain =
        (double)(waste_before - waste(fgd, &vacancy)) / (double)max_i64(fgd->typical_jobs, 1);
    if (shares)
        vacancy.parts[part] = free;
    return (int)(TOP_SCORE / (1 + exp(-gain / MILLI)));
}

static int best_score(const Fgd *fgd, const Vacancy *vacancy)
{
    int64_t before = waste(fgd, vacancy);
    bool may_take_empty = vacancy->empty_gpus > 0 || fgd->ask.gpu_milli == MILLI;
    int64_t best = may_take_empty ? score_on(fgd, *vacancy, before, MILLI) : 0;
    for (uint32_t i = 0; i < vacancy->part_count; i++)
        if (vacancy->parts[i] >= fgd->ask.gpu_milli)
            best = max_i64(best, score_on(fgd, *vacancy, before, vacancy->parts[i]));
    return (int)best;
}

static double node_cost(void *self, const chunksim_view *view, uint32_t node)
{
    Fgd *fgd = self;
    Vacancy vacancy = vacancy_of(fgd, view, node);
    uint64_t key = hash_mix(hash_mix(fgd->ask_hash, vacancy.audience->hash),
                            (uint64_t)vacancy.millicpus << 32U | vacancy.empty_gpus);
    for (uint32_t i = 0; i < vacancy.part_count; i++)
        key = hash_mix(key, vacancy.parts[i]);
    Memo *memo = &fgd->memos[key & fgd->memo_mask];
    if (memo->key != key)
        *memo = (Memo){key, best_score(fgd, &vacancy)};
    return -memo->score;
}

/* Less than one, so it settles only equal scores. */
static double rank_of(void *self, const chunksim_view *view, uint32_t node)
{
    return lot_of(((const Fgd *)self)->ranks, node);
}

static double ranked_cost(void *self, const chunksim_view *view, uint32_t node)
{
    return node_cost(self, view, node) + rank_of(self, view, node);
}

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    Fgd *fgd = self;
    if (is_survey_due(fgd, view) &&
        (chunksim_plan_first(plan, CHUNKSIM_NODE_ORDER) == CHUNKSIM_NONE || !survey(fgd, view)))
        return;
    fgd->ask = chunksim_job_ask(chunksim_current_job(view));
    fgd->ask_hash =
        hash_mix(hash_mix(hash_mix(0, fgd->ask.millicpus), fgd->ask.gpus), fgd->ask.gpu_milli);
    if (fgd->splits_pools)
        chunksim_plan_fill_cheapest(plan, view, ranked_cost);
    else
        chunksim_plan_fill_cheapest_alike(plan, view, node_cost, rank_of);
}

static double gpu_cost(void *self, const chunksim_view *view, uint32_t node, uint32_t gpu)
{
    Fgd *fgd = self;
    Vacancy vacancy = vacancy_of(fgd, view, node);
    return -score_on(fgd, vacancy, waste(fgd, &vacancy), chunksim_gpu_free_milli(view, node, gpu));
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    Fgd *fgd = self;
    if (is_survey_due(fgd, view) && !survey(fgd, view)) /* the job named its nodes */
        return;
    fgd->ask = chunksim_job_ask(chunksim_current_job(view));
    pick_cheapest(self, view, pick, gpu_cost);
}

static void job_started(void *self, const chunksim_view *view, const chunksim_job *job)
{
    Fgd *fgd = self;
    if (!is_survey_due(fgd, view) || survey(fgd, view))
        fgd->settled = fgd->surveyed;
}

const chunksim_allocator FGD = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE | CHUNKSIM_PICKS_SHARED,
    .name = "fgd",
    .summary = "the node where the least is added to what typical jobs could not use",
    .self_size = sizeof(Fgd),
    .start = start,
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_gpus,
    .job_started = job_started,
};
