/* The tree of ceilings, against a plain array. */
#include "model/ceilings.h"
#include "tests/support.h"

enum { MOST_WORDS = 70, STEPS = 3000 };

static const uint32_t WORD_COUNTS[] = {1, 2, 3, 8, 33, MOST_WORDS};

static Ceiling draw_ceiling(Random *random)
{
    return (Ceiling){1 + random_below(random, 9), random_below(random, 9), random_below(random, 4)};
}

static uint32_t scan_for_word(const Ceiling *words, uint32_t count, uint32_t from, Ceiling need)
{
    for (uint32_t word = from; word < count; word++)
        if (words[word].millicpus >= need.millicpus && words[word].memory >= need.memory &&
            words[word].gpu_milli >= need.gpu_milli)
            return word;
    return NONE;
}

START_TEST(ceilings_find_the_word_that_a_scan_does)
{
    uint32_t count = WORD_COUNTS[_i];
    Random random = random_stream(count, "ceilings");
    Arena arena = {0};
    Ceilings ceilings;
    Ceiling words[MOST_WORDS] = {0};
    uint32_t found = 0;
    ck_assert(ceilings_init(&ceilings, &arena, count));
    for (int step = 0; step < STEPS; step++) {
        uint32_t word = random_below(&random, count);
        Ceiling drawn = draw_ceiling(&random);
        if (random_below(&random, 3) == 0) {
            ceilings_raise(&ceilings, word, drawn);
            words[word] = ceiling_over(words[word], drawn);
        } else {
            words[word] = (Ceiling){min_i64(words[word].millicpus, drawn.millicpus),
                                    min_i64(words[word].memory, drawn.memory),
                                    min_u32(words[word].gpu_milli, drawn.gpu_milli)};
            ceilings_lower(&ceilings, word, words[word]);
        }
        Ceiling top = {0};
        for (uint32_t i = 0; i < count; i++)
            top = ceiling_over(top, words[i]);
        REQUIRE(ceiling_covers(top, ceilings.tree[1])); /* or lowering would spare no search */

        Ceiling need = draw_ceiling(&random);
        uint32_t from = random_below(&random, count + 1);
        uint32_t expected = scan_for_word(words, count, from, need);
        REQUIRE(ceilings_next(&ceilings, from, need) == expected);
        found += expected != NONE;
    }
    ck_assert_uint_gt(found, STEPS / 20);
    ck_assert_uint_lt(found, STEPS - STEPS / 20);
    arena_free(&arena);
}
END_TEST

void add_ceiling_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, ceilings_find_the_word_that_a_scan_does, WORD_COUNTS);
}
