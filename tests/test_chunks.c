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

/* Takes everything, then frees a few runs, so that the fits are rare and lie anywhere. */
static void sprinkle(Random *random, const Domain *domain, Word *free_gpus)
{
    for (uint32_t runs = random_below(random, 1 + (1U << random_below(random, 6))); runs > 0;
         runs--) {
        uint32_t first = random_below(random, domain->count);
        uint32_t length = 1 + random_below(random, 1U << random_below(random, 8));
        for (uint32_t position = first; position < min_u32(domain->count, first + length);
             position++)
            bits_add(free_gpus, domain_gpu_at(domain, position));
    }
}

/* `positions` has no word to spare, so that the sanitizers see any read beyond the domain. */
static void compare_searches(const Domain *domain, const Word *free_gpus, Word *positions)
{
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

/* Tries the searches that this processor gets and the portable ones on the same free devices. */
static void compare_both_ways(Random *random, Arena *arena, Domain *native, int rounds)
{
    REQUIRE(domain_prepare(native, arena));
    Domain portable = *native;
    REQUIRE(chunk_choose_searches(&portable, arena, CHUNK_PORTABLE));
    Word *positions = ARENA_NEW(arena, Word, bits_words(native->count));
    REQUIRE(positions != NULL);
    for (int round = 0; round < rounds; round++) {
        Word free_gpus[GPU_WORDS] = {0};
        (round % 2 == 0 ? scatter : sprinkle)(random, native, free_gpus);
        compare_searches(native, free_gpus, positions);
        compare_searches(&portable, free_gpus, positions);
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
        compare_both_ways(&random, &arena, &domain, 2);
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
    compare_both_ways(&random, &arena, &domain, 500);
    arena_free(&arena);
}
END_TEST

/* Bit n of `choice` stands for the size 2 to the n. */
static uint32_t add_powers_of_two(Arena *arena, Numbers *sizes, uint32_t choice)
{
    Word exponents = choice;
    FOR_EACH_BIT (exponent, &exponents, 1)
        REQUIRE(VECTOR_PUSH(arena, sizes, (int64_t)1 << exponent));
    return 1U << word_highest(exponents);
}

/* Tables and vectors serve the sizes that divide a word, and differ by the number of words. */
START_TEST(searches_agree_at_every_length)
{
    uint32_t words = (uint32_t)_i;
    Random random = random_stream(words, "lengths");
    for (uint32_t choice = 1; choice < 2 * WORD_BITS; choice++) {
        Arena arena = {0};
        Domain domain = {.type = ""};
        uint32_t largest = add_powers_of_two(&arena, &domain.layout.sizes, choice);
        domain.count = words * WORD_BITS - largest * random_below(&random, WORD_BITS / largest);
        compare_both_ways(&random, &arena, &domain, 16);
        arena_free(&arena);
    }
}
END_TEST

/* Every entry of the tables, in a byte of any word. */
START_TEST(searches_agree_on_every_byte)
{
    Random random = random_stream((uint64_t)_i, "bytes");
    for (uint32_t choice = 1; choice < 16; choice++) {
        Arena arena = {0};
        Domain domain = {.type = "", .count = (uint32_t)_i * WORD_BITS};
        add_powers_of_two(&arena, &domain.layout.sizes, choice);
        Word *positions = ARENA_NEW(&arena, Word, bits_words(domain.count));
        REQUIRE(positions && domain_prepare(&domain, &arena));
        for (Word byte = 0; byte <= UINT8_MAX; byte++) {
            Word free_gpus[GPU_WORDS] = {0};
            free_gpus[random_below(&random, (uint32_t)_i)] = byte << 8 * random_below(&random, 8);
            compare_searches(&domain, free_gpus, positions);
        }
        arena_free(&arena);
    }
}
END_TEST

void add_chunk_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, searches_agree_on_random_layouts, MOST_DEVICES);
    tcase_add_test(tests, searches_agree_on_all_powers_of_two);
    tcase_add_loop_test(tests, searches_agree_at_every_length, 1, CHUNK_WORDS + 1);
    tcase_add_loop_test(tests, searches_agree_on_every_byte, 1, CHUNK_WORDS + 1);
}
