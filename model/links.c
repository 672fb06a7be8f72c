#include "model/links.h"

enum {
    LINK_WORDS = MAX_LINKED_GPUS / WORD_BITS,
    /* Finding a clique can take for ever. Real boards need tens of steps. */
    MOST_STEPS = 100000,
};

static bool are_linked(const Hardware *hardware, uint32_t a, uint32_t b)
{
    return hardware_links(hardware, a, b) > 0 && hardware_links(hardware, b, a) > 0;
}

bool links_join_all(const Hardware *hardware, const Word *set)
{
    FOR_EACH_BIT (a, set, hardware->gpu_words) {
        if (domain_is_chunked(hardware_domain_of(hardware, a)))
            continue;
        FOR_EACH_BIT (b, set, hardware->gpu_words) {
            if (b > a && !domain_is_chunked(hardware_domain_of(hardware, b)) &&
                !are_linked(hardware, a, b))
                return false;
        }
    }
    return true;
}

typedef struct {
    uint32_t words;
    Word neighbours[MAX_LINKED_GPUS][LINK_WORDS];
    const GpuQuota *quotas;
    uint32_t quota_count;
    uint32_t steps_left;
    Word *found;
} CliqueSearch;

/* A bound on the largest clique: it has at most one GPU from each group of mutual strangers. */
static uint32_t count_stranger_groups(const CliqueSearch *search, const Word *candidates)
{
    Word left[LINK_WORDS] = {0};
    bits_copy(left, candidates, search->words);
    uint32_t groups = 0;
    for (; bits_next(left, search->words, 0) != NONE; groups++) {
        Word strangers[LINK_WORDS] = {0};
        bits_copy(strangers, left, search->words);
        FOR_EACH_BIT (gpu, strangers, search->words) {
            bits_remove(left, gpu);
            bits_subtract(strangers, search->neighbours[gpu], search->words);
        }
    }
    return groups;
}

/* Completes the clique from `candidates`, with `taken` GPUs of quota number `quota` in it. */
static bool extend(CliqueSearch *search, Word *candidates, uint32_t quota, uint32_t taken)
{
    for (; quota < search->quota_count && taken == search->quotas[quota].count; quota++)
        taken = 0;
    if (quota == search->quota_count)
        return true;

    const GpuQuota *wanted = &search->quotas[quota];
    FOR_EACH_BIT (gpu, candidates, search->words) {
        if (!domain_has(wanted->domain, gpu))
            continue;
        if (search->steps_left == 0 ||
            count_stranger_groups(search, candidates) < wanted->count - taken)
            return false;
        search->steps_left--;
        bits_remove(candidates, gpu);
        Word narrowed[LINK_WORDS] = {0};
        bits_copy(narrowed, candidates, search->words);
        bits_intersect(narrowed, search->neighbours[gpu], search->words);
        if (extend(search, narrowed, quota, taken + 1)) {
            bits_add(search->found, gpu);
            return true;
        }
    }
    return false;
}

/* Without link data only a single GPU qualifies. */
static bool find_single(const Hardware *hardware, const Word *allowed, const GpuQuota *quota,
                        Word *found)
{
    uint32_t gpu = bits_next(allowed, hardware->gpu_words, quota->domain->first);
    if (quota->count != 1 || !domain_has(quota->domain, gpu))
        return false;
    bits_add(found, gpu);
    return true;
}

bool links_find_set(const Hardware *hardware, const Word *allowed, const GpuQuota *quotas,
                    uint32_t quota_count, Word *found)
{
    bits_clear(found, hardware->gpu_words);
    if (!hardware->links)
        return quota_count == 0 ||
               (quota_count == 1 && find_single(hardware, allowed, quotas, found));

    CliqueSearch search = {.words = hardware->gpu_words,
                           .quotas = quotas,
                           .quota_count = quota_count,
                           .steps_left = MOST_STEPS,
                           .found = found};
    FOR_EACH_BIT (a, allowed, search.words) {
        FOR_EACH_BIT (b, allowed, search.words) {
            if (are_linked(hardware, a, b))
                bits_add(search.neighbours[a], b);
        }
    }
    Word candidates[LINK_WORDS] = {0};
    bits_copy(candidates, allowed, search.words);
    return extend(&search, candidates, 0, 0);
}

/* Grows `set` from `seed` by always taking the best linked GPU. Returns the links inside it. */
static int64_t grow_from(const Hardware *hardware, const Word *allowed, uint32_t seed,
                         uint32_t count, Word *set)
{
    uint32_t pull[MAX_LINKED_GPUS] = {0};
    int64_t inside = 0;
    for (uint32_t gpu = seed; gpu != NONE && count > 0; count--) {
        uint32_t added = gpu;
        bits_add(set, added);
        inside += pull[added];
        gpu = NONE;
        FOR_EACH_BIT (other, allowed, hardware->gpu_words) {
            pull[other] += hardware_links(hardware, added, other);
            if (!bits_has(set, other) && (gpu == NONE || pull[other] > pull[gpu]))
                gpu = other;
        }
    }
    return inside;
}

void links_best_set(const Hardware *hardware, const Word *allowed, uint32_t count, Word *best)
{
    int64_t most = -1;
    bits_clear(best, hardware->gpu_words);
    FOR_EACH_BIT (seed, allowed, hardware->gpu_words) {
        Word set[LINK_WORDS] = {0};
        int64_t inside = grow_from(hardware, allowed, seed, count, set);
        if (inside > most) {
            most = inside;
            bits_copy(best, set, hardware->gpu_words);
        }
    }
}
