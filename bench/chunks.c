/* The chunk search alone, and device-by-device loops to set it against. */
#include "bench/work.h"
#include "model/base/random.h"
#include "model/chunk_search.h"
#include "tests/twins/twins.h"

enum {
    LEVELS = 4,   /* chunks of 1, 2, 4 and 8 */
    CASES = 8192, /* too many for a branch predictor to learn */
};

typedef uint32_t ChunkFinder(const Domain *domain, const Word *free, uint32_t level);

static uint32_t loop_first_fit(const Domain *domain, const Word *free, uint32_t level)
{
    uint32_t size = domain->levels[level].size;
    for (uint32_t start = 0; start < domain->count; start += size) {
        uint32_t at = start;
        while (at < start + size && bits_has(free, at))
            at++;
        if (at == start + size)
            return start;
    }
    return NONE;
}

/* Unlike the tests' twin, it reads no device twice, and stops at a fit that cannot be bettered. */
static uint32_t loop_best_fit(const Domain *domain, const Word *free, uint32_t level)
{
    if (level + 1 == LEVELS)
        return loop_first_fit(domain, free, level);
    uint32_t size = domain->levels[level].size;
    uint32_t parent_size = domain->levels[level + 1].size;
    uint32_t best = NONE;
    uint32_t fewest = NONE;
    for (uint32_t parent = 0; parent < domain->count && fewest > size; parent += parent_size) {
        uint32_t first = NONE;
        uint32_t around = 0;
        for (uint32_t start = parent; start < parent + parent_size; start += size) {
            uint32_t inside = 0;
            for (uint32_t at = start; at < start + size; at++)
                inside += bits_has(free, at);
            first = first == NONE && inside == size ? start : first;
            around += inside;
        }
        if (first != NONE && around < fewest) {
            fewest = around;
            best = first;
        }
    }
    return best;
}

/* One pass, which counts each chunk at its last device. */
static uint32_t loop_census(const Domain *domain, const Word *free, uint16_t *counts)
{
    const ChunkLevel *levels = domain->levels;
    uint32_t run = 0;
    uint32_t with_any = 0;
    for (uint32_t i = 0; i < domain->level_count; i++)
        counts[i] = 0;
    for (uint32_t end = 1; end <= domain->count; end++) {
        run = bits_has(free, end - 1) ? run + 1 : 0;
        for (uint32_t i = 0; i < domain->level_count && run >= levels[i].size &&
                             bits_has(levels[i].starts, end - levels[i].size);
             i++)
            counts[i]++;
    }
    while (with_any < domain->level_count && counts[with_any] > 0)
        with_any++;
    return with_any;
}

static uint32_t twin_first_fit(const Domain *domain, const Word *free, uint32_t level)
{
    return scan_for_chunk(domain, free, domain->levels[level].size, false);
}

static uint32_t twin_best_fit(const Domain *domain, const Word *free, uint32_t level)
{
    return scan_for_chunk(domain, free, domain->levels[level].size, true);
}

/* Tiles the domain with aligned chunks of random sizes, as jobs would, and frees some. */
static void scatter(Random *random, uint32_t devices, double free_share, Word *free)
{
    for (uint32_t at = 0, size; at < devices; at += size) {
        size = 1U << random_below(random, LEVELS);
        while (at % size != 0)
            size /= 2;
        if (random_unit(random) < free_share)
            bits_add_range(free, at, at + size);
    }
}

/* The answers are written down, and compared once the clock has stopped. */
typedef struct {
    Domain domain;
    Word *free; /* for each case in turn */
    uint8_t levels[CASES];
    uint32_t answers[CASES];
    uint16_t counts[CASES][LEVELS + 1];
} Cases;

/* NULL when memory runs out. */
static Cases *make_cases(const Work *work, Arena *arena)
{
    static int64_t sizes[LEVELS] = {1, 2, 4, 8};
    size_t words = bits_words(work->devices);
    Cases *cases = ARENA_NEW(arena, Cases, 1);
    Word *free = ARENA_NEW(arena, Word, words * CASES);
    if (!cases || !free)
        return NULL;
    cases->domain =
        (Domain){.type = "", .count = work->devices, .layout.sizes = {sizes, LEVELS, LEVELS}};
    cases->free = free;
    Random random = random_stream(1, "chunks");
    for (size_t i = 0; i < CASES; i++) {
        scatter(&random, work->devices, work->free_share, free + i * words);
        cases->levels[i] = (uint8_t)random_below(&random, LEVELS);
    }
    return domain_prepare(&cases->domain, arena) ? cases : NULL;
}

/* One way to answer each question. */
typedef struct {
    ChunkFinder *first_fit, *best_fit;
    ChunkCensus *census;
} Way;

/* It stays apart so that every way costs a call through a pointer. */
APART static void ask(Cases *cases, size_t count, const Way *way, ChunkQuestion question)
{
    ChunkFinder *find = question == ASK_BEST_FIT ? way->best_fit : way->first_fit;
    ChunkCensus *census = way->census;
    size_t words = bits_words(cases->domain.count);
    const Word *free = cases->free;
    if (question == ASK_CENSUS)
        for (size_t i = 0; i < count; i++, free += words)
            cases->answers[i] = census(&cases->domain, free, cases->counts[i]);
    else
        for (size_t i = 0; i < count; i++, free += words)
            cases->answers[i] = find(&cases->domain, free, cases->levels[i]);
}

static uint64_t hash_answers(const Cases *cases)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < CASES; i++) {
        hash = hash_mix(hash, cases->answers[i]);
        for (uint32_t level = 0; level < cases->domain.level_count; level++)
            hash = hash_mix(hash, cases->counts[i][level]);
    }
    return hash;
}

static bool time_way(const Work *work, const Way *way, Reading *reading)
{
    Arena arena = {0};
    Cases *cases = make_cases(work, &arena);
    if (cases) {
        ask(cases, CASES, way, work->question); /* which also brings in the answers' pages */
        double start = cpu_seconds();
        for (int64_t left = work->jobs; left > 0; left -= CASES)
            ask(cases, (size_t)min_i64(left, CASES), way, work->question);
        reading->amount = cpu_seconds() - start;
        reading->answer = hash_answers(cases);
    }
    arena_free(&arena);
    return cases != NULL;
}

bool time_chunk_search(const Work *work, Reading *reading, Error *error)
{
    return time_way(work, &(Way){chunk_first_fit, chunk_best_fit, chunk_census}, reading);
}

bool time_chunk_loop(const Work *work, Reading *reading, Error *error)
{
    return time_way(work, &(Way){loop_first_fit, loop_best_fit, loop_census}, reading);
}

bool time_chunk_twin(const Work *work, Reading *reading, Error *error)
{
    return time_way(work, &(Way){twin_first_fit, twin_best_fit, loop_census}, reading);
}
