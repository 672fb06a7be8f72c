/* The word-parallel chunk search against a device-by-device one. */
#include "model/chunk_search.h"
#include "tests/support.h"
#include "tests/twins/twins.h"

/* Frees everything, then takes runs of positions, which leaves chunks of all sizes to find. */
static void scatter(Random *random, const Domain *domain, Word *free_gpus)
{
    bits_add_range(free_gpus, domain->first, domain->first + domain->count);
    for (uint32_t runs = random_below(random, 1 + (1U << random_below(random, 8))); runs > 0;
         runs--) {
        uint32_t first = random_below(random, domain->count);
        uint32_t end = min_u32(domain->count, first + 1 + random_below(random, 8));
        for (uint32_t position = first; position < end; position++)
            bits_remove(free_gpus, domain_gpu_at(domain, position));
    }
}

static void compare_searches(const Domain *domain, const Word *free_gpus)
{
    Word positions[CHUNK_WORDS];

    chunk_positions(domain, free_gpus, positions);
    uint32_t levels = chunk_levels(domain, positions);
    uint16_t counts[MAX_CHUNK_LEVELS];
    REQUIRE(chunk_census(domain, positions, counts) == levels);
    for (uint32_t level = 0; level < domain->level_count; level++) {
        uint32_t size = domain->levels[level].size;
        uint32_t whole = 0;
        for (uint32_t start = 0; start < domain->count; start += size)
            whole += bits_count_range(positions, start, start + size) == size;
        REQUIRE(chunk_count(domain, positions, level) == whole && (level < levels) == (whole > 0));
        REQUIRE(counts[level] == whole);
        REQUIRE(chunk_first_fit(domain, positions, level) ==
                scan_for_chunk(domain, free_gpus, size, false));
        REQUIRE(chunk_best_fit(domain, positions, level) ==
                scan_for_chunk(domain, free_gpus, size, true));
    }
}

static const uint32_t MOST_DEVICES[] = {8, 64, 200, MAX_CHUNKED_DEVICES};

START_TEST(searches_agree_on_random_layouts)
{
    Random random = random_stream((uint64_t)_i, "layouts");
    for (int round = 0; round < 1500; round++) {
        Arena arena = {0};
        Domain domain = {.type = "", .first = random_below(&random, 70)};
        domain.count = random_layout(&random, &arena, MOST_DEVICES[_i], &domain.layout);
        REQUIRE(domain_prepare(&domain, &arena));
        Word free_gpus[GPU_WORDS] = {0};
        scatter(&random, &domain, free_gpus);
        compare_searches(&domain, free_gpus);
        arena_free(&arena);
    }
}
END_TEST

START_TEST(searches_agree_on_all_powers_of_two)
{
    Arena arena = {0};
    Random random = random_stream(0, "powers");
    Domain domain = {.type = "", .count = MAX_CHUNKED_DEVICES};
    for (int64_t size = 1; size <= MAX_CHUNKED_DEVICES; size *= 2)
        REQUIRE(VECTOR_PUSH(&arena, &domain.layout.sizes, size));
    REQUIRE(domain_prepare(&domain, &arena));
    for (int round = 0; round < 500; round++) {
        Word free_gpus[GPU_WORDS] = {0};
        scatter(&random, &domain, free_gpus);
        compare_searches(&domain, free_gpus);
    }
    arena_free(&arena);
}
END_TEST

void add_chunk_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, searches_agree_on_random_layouts, MOST_DEVICES);
    tcase_add_test(tests, searches_agree_on_all_powers_of_two);
}
