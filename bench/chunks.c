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

static uint32_t fold_counts(const uint16_t *counts, uint32_t levels)
{
    uint32_t folded = 0;
    for (uint32_t level = 0; level < levels; level++)
        folded = folded * 31 + counts[level];
    return folded;
}

static uint32_t search_census(const Domain *domain, const Word *free, uint32_t any_level)
{
    uint16_t counts[MAX_CHUNK_LEVELS];
    chunk_census(domain, free, counts);
    return fold_counts(counts, domain->level_count);
}

/* One pass, which counts each chunk at its last device. */
static uint32_t loop_census(const Domain *domain, const Word *free, uint32_t any_level)
{
    uint16_t counts[MAX_CHUNK_LEVELS] = {0};
    const ChunkLevel *levels = domain->levels;
    uint32_t run = 0;
    for (uint32_t end = 1; end <= domain->count; end++) {
        run = bits_has(free, end - 1) ? run + 1 : 0;
        for (uint32_t i = 0; i < domain->level_count && run >= levels[i].size &&
                             bits_has(levels[i].starts, end - levels[i].size);
             i++)
            counts[i]++;
    }
    return fold_counts(counts, domain->level_count);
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

static bool time_finder(const Work *work, ChunkFinder *find, Reading *reading)
{
    int64_t sizes[LEVELS] = {1, 2, 4, 8};
    Domain domain = {.type = "", .count = work->devices, .layout.sizes = {sizes, LEVELS, LEVELS}};
    size_t words = bits_words(domain.count);
    Arena arena = {0};
    Word *free = ARENA_NEW(&arena, Word, words * CASES);
    bool ok = free && domain_prepare(&domain, &arena);
    if (ok) {
        Random random = random_stream(1, "chunks");
        uint8_t levels[CASES];
        for (size_t i = 0; i < CASES; i++) {
            scatter(&random, domain.count, work->free_share, free + i * words);
            levels[i] = (uint8_t)random_below(&random, LEVELS);
        }
        uint64_t answer = 0;
        double start = cpu_seconds();
        for (size_t i = 0; i < (size_t)work->jobs; i++)
            answer = hash_mix(answer, find(&domain, free + i % CASES * words, levels[i % CASES]));
        reading->amount = cpu_seconds() - start;
        reading->answer = answer;
    }
    arena_free(&arena);
    return ok;
}

bool time_chunk_search(const Work *work, Reading *reading, Error *error)
{
    static ChunkFinder *const FINDERS[] = {chunk_first_fit, chunk_best_fit, search_census};
    return time_finder(work, FINDERS[work->question], reading);
}

bool time_chunk_loop(const Work *work, Reading *reading, Error *error)
{
    static ChunkFinder *const FINDERS[] = {loop_first_fit, loop_best_fit, loop_census};
    return time_finder(work, FINDERS[work->question], reading);
}

bool time_chunk_twin(const Work *work, Reading *reading, Error *error)
{
    return time_finder(work, work->question == ASK_BEST_FIT ? twin_best_fit : twin_first_fit,
                       reading);
}
