/* The ordered set, the event queue and the percentiles, against plain arrays. */
#include "sim/metrics/sample.h"
#include "tests/support.h"

enum { NODES = 200 };

/* About half are in the tree at a time: too few for a treap, now and then enough, and plenty. */
static const uint32_t NODES_IN_USE[] = {8, 48, NODES};
static const int TREAPS_BUILT[] = {0, 2, 1}; /* where 2 stands for several */

static const TreeNode *scan_for_next(const TreeNode *nodes, const bool *is_in, SortKey key)
{
    const TreeNode *first = NULL;
    for (const TreeNode *node = nodes; node < nodes + NODES; node++)
        if (is_in[node - nodes] && key_precedes(key, node->key) &&
            (!first || key_precedes(node->key, first->key)))
            first = node;
    return first;
}

static bool is_listed_in_order(const Tree *tree)
{
    const TreeNode *last = NULL;
    size_t count = 0;
    for (const TreeNode *node = tree->end[BEFORE]; node; last = node, node = node->next[AFTER]) {
        if (node->next[BEFORE] != last || (last && !key_precedes(last->key, node->key)))
            return false;
        count++;
    }
    return last == tree->end[AFTER] && count == tree->count;
}

START_TEST(tree_searches_equal_scans)
{
    Random random = random_stream(0, "tree");
    TreeNode nodes[NODES] = {0};
    bool is_in[NODES] = {0};
    Tree tree = {0};
    int treaps_built = 0;
    for (uint64_t round = 0; round < 20000; round++) {
        uint32_t i = random_below(&random, NODES_IN_USE[_i]);
        bool had_treap = tree.root != NULL;
        if (is_in[i]) {
            tree_remove(&tree, &nodes[i]);
        } else {
            nodes[i].key = (SortKey){random_below(&random, 3), 1 + round};
            tree_insert(&tree, &nodes[i]);
        }
        is_in[i] = !is_in[i];
        uint32_t sought = random_below(&random, NODES_IN_USE[_i]);
        SortKey key = nodes[sought].key;
        REQUIRE(tree_find(&tree, key) == (is_in[sought] ? &nodes[sought] : NULL));
        REQUIRE(tree_seek(&tree, key) == scan_for_next(nodes, is_in, key));
        REQUIRE(tree.end[BEFORE] == scan_for_next(nodes, is_in, (SortKey){-1, 0}));
        REQUIRE(is_listed_in_order(&tree));
        treaps_built += tree.root && !had_treap;
    }
    ck_assert_int_eq(min_i64(treaps_built, 2), TREAPS_BUILT[_i]);
}
END_TEST

enum { TIMERS = 5000 };

/* Timers are set up to 2^`delay_bits` ms ahead, in bursts, and all fire after every so many. */
static const struct {
    uint32_t delay_bits, longest_burst, set_between_lulls;
    /* Long bursts must outgrow the sorted timers again and again, with ties and without. */
    int least_heaps, least_shortenings;
} TIMER_LOADS[] = {{30, 1, 20, 0, 0},
                   {30, 4, TIMERS, 0, 0},
                   {1, 200, 500, 2, 0},
                   {12, 200, 100, 0, 2},
                   {20, 400, 1000, 0, 2}};

/* The timers that are set and have not fired, in no order. */
typedef struct {
    Timer items[TIMERS];
    size_t count;
} PlainTimers;

static bool fires_before(const Timer *a, const Timer *b)
{
    if (a->at != b->at)
        return a->at < b->at;
    return timer_kind(a) != timer_kind(b) ? timer_kind(a) < timer_kind(b) : a->subject < b->subject;
}

/* Fires the first timer of both, which must be the same one, and returns its time. */
static Time fire_first(Timers *timers, Arena *arena, PlainTimers *plain)
{
    Timer *first = plain->items;
    for (Timer *timer = plain->items; timer < plain->items + plain->count; timer++)
        first = fires_before(timer, first) ? timer : first;
    Time at = first->at;
    REQUIRE(!timers_are_empty(timers) && timers->first_at == at);
    REQUIRE(timers_first(timers)->ticket == first->ticket &&
            timers_first(timers)->subject == first->subject);
    REQUIRE(timers_drop_first(timers, arena));
    *first = plain->items[--plain->count];
    return at;
}

START_TEST(timers_fire_by_time_then_kind_then_age)
{
    static char subjects[TIMERS]; /* their addresses are in order of age */
    static PlainTimers plain;
    Arena arena = {0};
    Timers timers = TIMERS_EMPTY;
    Random random = random_stream(0, "timers");
    Time now = 0;
    int heaps_built = 0;
    int shortenings = 0;
    for (uint32_t set = 1; set <= TIMERS; set++) {
        Time at =
            now + random_below(&random, 2U << random_below(&random, TIMER_LOADS[_i].delay_bits));
        TimerKind kind = (TimerKind)random_below(&random, 3);
        bool was_heap = timers.is_heap;
        size_t were_soon = timers.soon.count;
        uint64_t ticket = timers_set(&timers, &arena, at, kind, &subjects[set - 1]);
        plain.items[plain.count] = (Timer){at, ticket, &subjects[set - 1]};
        REQUIRE(ticket != 0 && timer_kind(&plain.items[plain.count++]) == kind);
        heaps_built += timers.is_heap && !was_heap;
        shortenings += timers.soon.count < were_soon;
        for (uint32_t shelf = 0; shelf < WORD_BITS; shelf++)
            REQUIRE(bits_has(&timers.stocked, shelf) == (timers.shelves[shelf].count > 0));
        uint32_t burst = TIMER_LOADS[_i].longest_burst;
        size_t due = random_below(&random, burst) == 0 ? random_below(&random, burst + 1) : 0;
        if (set % TIMER_LOADS[_i].set_between_lulls == 0)
            due = plain.count;
        for (; due > 0 && plain.count > 0; due--)
            now = fire_first(&timers, &arena, &plain);
    }
    REQUIRE(timers_are_empty(&timers) && timers.first_at == NEVER);
    ck_assert_int_ge(heaps_built, TIMER_LOADS[_i].least_heaps);
    ck_assert_int_ge(shortenings, TIMER_LOADS[_i].least_shortenings);
    arena_free(&arena);
}
END_TEST

static void assert_percentiles(Sample *sample, const Time *wanted)
{
    static const char *const KEYS[] = {"p50", "p95", "p99", "max"};
    json_t *summary = sample_summary(sample);
    REQUIRE(summary);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        ck_assert_int_eq((Time)figure_number(summary, KEYS[i]), wanted[i]);
    json_decref(summary);
}

START_TEST(percentiles_are_by_nearest_rank)
{
    Arena arena = {0};
    Sample sample = {0};
    assert_percentiles(&sample, (Time[]){0, 0, 0, 0});
    for (Time i = 0; i < 101; i++) /* 11 zeros, then 1 to 90 */
        REQUIRE(sample_add(&sample, &arena, max_i64(0, i * 37 % 101 - 10) * SECOND));
    assert_percentiles(&sample, (Time[]){40, 85, 89, 90});
    while (sample.count < 180) /* until the median is the last zero */
        REQUIRE(sample_add(&sample, &arena, 0));
    assert_percentiles(&sample, (Time[]){0, 81, 89, 90});
    REQUIRE(sample_add(&sample, &arena, 91 * SECOND));
    assert_percentiles(&sample, (Time[]){1, 82, 90, 91});
    arena_free(&arena);
}
END_TEST

void add_tree_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, tree_searches_equal_scans, NODES_IN_USE);
    ADD_TABLE_TEST(tests, timers_fire_by_time_then_kind_then_age, TIMER_LOADS);
    tcase_add_test(tests, percentiles_are_by_nearest_rank);
}
