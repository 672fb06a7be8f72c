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

START_TEST(timers_fire_by_time_then_kind_then_age)
{
    Arena arena = {0};
    Timers timers = TIMERS_EMPTY;
    Random random = random_stream(0, "timers");
    Timer before = {0};
    int fired = 0;
    for (int set = 0; set < 5000 || timers_first(&timers);) {
        if (set < 5000 && (!timers_first(&timers) || random_below(&random, 3) > 0)) {
            Time at = before.at + 1 + random_below(&random, 1U << random_below(&random, 30));
            REQUIRE(timers_set(&timers, &arena, at, (TimerKind)(set++ % 3), NULL) != 0);
            continue;
        }
        Timer timer = *timers_first(&timers);
        REQUIRE(timers_drop_first(&timers, &arena));
        REQUIRE(timer.at > before.at || (timer.at == before.at && timer.ticket > before.ticket &&
                                         timer_kind(&timer) >= timer_kind(&before)));
        before = timer;
        fired++;
    }
    ck_assert_int_eq(fired, 5000);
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
    tcase_add_test(tests, timers_fire_by_time_then_kind_then_age);
    tcase_add_test(tests, percentiles_are_by_nearest_rank);
}
