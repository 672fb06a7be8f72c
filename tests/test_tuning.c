/* The search for a chunk order against trying every order, and its heuristic on planted answers. */
#include <string.h>

#include "model/chunk_tuning.h"
#include "tests/support.h"

static LinkMatrix empty_matrix(Arena *arena, uint32_t count)
{
    LinkMatrix matrix = {count, ARENA_NEW(arena, uint16_t, (size_t)count * count)};
    REQUIRE(matrix.links);
    return matrix;
}

/* Counts below a small bound make many ties. */
static LinkMatrix random_matrix(Random *random, Arena *arena, uint32_t count, uint32_t bound)
{
    LinkMatrix matrix = empty_matrix(arena, count);
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b < a; b++)
            matrix.links[a * count + b] = matrix.links[b * count + a] =
                (uint16_t)random_below(random, bound);
    return matrix;
}

static int64_t chunks_shared(const Numbers *sizes, int64_t a, int64_t b)
{
    int64_t shared = 0;
    for (size_t i = 0; i < sizes->count; i++)
        shared += a / sizes->items[i] == b / sizes->items[i];
    return shared;
}

typedef struct {
    const LinkMatrix *matrix;
    const Numbers *sizes;
    int64_t order[MAX_EXACT_DEVICES], best[MAX_EXACT_DEVICES];
    int64_t most_links;
} BruteForce;

/* Goes through the orders in dictionary order, and keeps the first of the best. */
static void try_orders(BruteForce *force, uint32_t position, Word used, int64_t links)
{
    if (position == force->matrix->count && links > force->most_links) {
        force->most_links = links;
        memcpy(force->best, force->order, sizeof force->best);
    }
    for (uint32_t device = 0; device < force->matrix->count; device++) {
        if (bits_has(&used, device))
            continue;
        int64_t added = 0;
        for (uint32_t before = 0; before < position; before++)
            added += chunks_shared(force->sizes, before, position) *
                     links_between(force->matrix, force->order[before], device);
        force->order[position] = device;
        try_orders(force, position + 1, used | (Word)1 << device, links + added);
    }
}

static const uint32_t SMALL_COUNTS[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};

START_TEST(the_search_agrees_with_brute_force)
{
    Arena arena = {0};
    Random random = random_stream((uint64_t)_i, "small");
    SizeLists lists = {0};
    uint32_t count = SMALL_COUNTS[_i];
    REQUIRE(size_lists_add(&lists, &arena, count, false));
    for (uint32_t round = 0; round < (count < 9 ? 8 : 2) * lists.count; round++) {
        LinkMatrix matrix = random_matrix(&random, &arena, count, 2 + random_below(&random, 4));
        ChunkLayout layout = {.sizes = lists.items[round % lists.count]};
        layout.sizes.count -= layout.sizes.count > 1 ? random_below(&random, 2) : 0;
        BruteForce force = {.matrix = &matrix, .sizes = &layout.sizes, .most_links = -1};
        try_orders(&force, 0, 0, 0);
        REQUIRE(chunk_order_tune(&layout, &arena, &matrix));
        REQUIRE(links_kept(&matrix, &layout) == force.most_links);
        REQUIRE(memcmp(layout.order.items, force.best, count * sizeof *force.best) == 0);
    }
    arena_free(&arena);
}
END_TEST

static const uint32_t PLANTED_COUNTS[] = {12, 16, 18, 32, 72, MAX_LINKED_GPUS};

/* Devices have a link for each chunk that they share, and are then shuffled. */
START_TEST(a_planted_layout_is_found)
{
    Arena arena = {0};
    Random random = random_stream((uint64_t)_i, "planted");
    SizeLists lists = {0};
    uint32_t count = PLANTED_COUNTS[_i];
    REQUIRE(size_lists_add(&lists, &arena, count, true));
    int64_t order[MAX_LINKED_GPUS] = {0};
    for (uint32_t device = 0; device < count; device++) {
        uint32_t position = random_below(&random, device + 1);
        order[device] = order[position];
        order[position] = device;
    }
    ChunkLayout planted = {lists.items[lists.count - 1], {order, count, count}};
    LinkMatrix matrix = empty_matrix(&arena, count);
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b < count; b++)
            matrix.links[order[a] * count + order[b]] =
                (uint16_t)(a == b ? 0 : chunks_shared(&planted.sizes, a, b));
    ChunkLayout found = {0};
    Error error = ERROR_INIT;
    REQUIRE(chunk_layout_tune(&found, &arena, &matrix));
    ck_assert(chunk_order_check(&found, NOWHERE, &error));
    ck_assert_int_eq(links_kept(&matrix, &found), links_kept(&matrix, &planted));
    arena_free(&arena);
}
END_TEST

START_TEST(the_heuristic_lies_between_device_order_and_the_best)
{
    enum { COUNT = MAX_EXACT_DEVICES };
    Arena arena = {0};
    Random random = random_stream(0, "heuristic");
    int64_t devices[COUNT];
    for (int device = 0; device < COUNT; device++)
        devices[device] = device;
    Numbers sizes = {(int64_t[]){2, 4, 8}, 3, 3};
    int64_t all_estimated = 0;
    int64_t all_best = 0;
    for (int round = 0; round < 30; round++) {
        LinkMatrix matrix = random_matrix(&random, &arena, COUNT, 3);
        ChunkLayout plain = {sizes, {devices, COUNT, COUNT}};
        ChunkLayout estimated = {.sizes = sizes};
        ChunkLayout best = {.sizes = sizes};
        REQUIRE(chunk_order_estimate(&estimated, &arena, &matrix));
        REQUIRE(chunk_order_tune(&best, &arena, &matrix));
        REQUIRE(links_kept(&matrix, &plain) <= links_kept(&matrix, &estimated));
        REQUIRE(links_kept(&matrix, &estimated) <= links_kept(&matrix, &best));
        all_estimated += links_kept(&matrix, &estimated);
        all_best += links_kept(&matrix, &best);
    }
    ck_assert_int_ge(100 * all_estimated, 97 * all_best);
    arena_free(&arena);
}
END_TEST

static const struct {
    uint32_t devices;
    bool only_full;
    const char *lists;
} LISTINGS[] = {
    {1, false, "1 "},
    {7, true, "1,7 "},
    {6, false, "1,2,6 1,3,6 1,6 2,6 3,6 6 "},
    {12, true, "1,2,4,12 1,2,6,12 1,3,6,12 "},
};

START_TEST(size_lists_are_complete)
{
    Arena arena = {0};
    SizeLists lists = {0};
    Text text = {0};
    REQUIRE(size_lists_add(&lists, &arena, LISTINGS[_i].devices, LISTINGS[_i].only_full));
    for (size_t i = 0; i < lists.count; i++) {
        numbers_describe(&lists.items[i], ",", &text);
        text_add(&text, " ");
    }
    ck_assert_str_eq(text_string(&text), LISTINGS[_i].lists);
    text_free(&text);
    arena_free(&arena);
}
END_TEST

void add_tuning_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, the_search_agrees_with_brute_force, SMALL_COUNTS);
    ADD_TABLE_TEST(tests, a_planted_layout_is_found, PLANTED_COUNTS);
    tcase_add_test(tests, the_heuristic_lies_between_device_order_and_the_best);
    ADD_TABLE_TEST(tests, size_lists_are_complete, LISTINGS);
}
