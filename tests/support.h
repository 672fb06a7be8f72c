/* What the unit tests share. */
#ifndef CHUNKSIM_TESTS_SUPPORT_H
#define CHUNKSIM_TESTS_SUPPORT_H

#include <check.h>

#include "model/base/random.h"
#include "sim/metrics/figures.h"
#include "sim/study/run.h"

/* Each adds one file's tests. */
void add_unit_tests(TCase *tests);
void add_chunk_tests(TCase *tests);
void add_ceiling_tests(TCase *tests);
void add_large_cluster_tests(TCase *tests);
void add_cohort_tests(TCase *tests);
void add_promise_tests(TCase *tests);
void add_room_tests(TCase *tests);
void add_tuning_tests(TCase *tests);
void add_roster_tests(TCase *tests);
void add_outlook_tests(TCase *tests);
void add_impartial_tests(TCase *tests);
void add_share_store_tests(TCase *tests);
void add_tree_tests(TCase *tests);
void add_input_error_tests(TCase *tests);
void add_checker_tests(TCase *tests);
void add_property_tests(TCase *tests);
void add_checker_rule_tests(TCase *tests);
void add_shortcut_tests(TCase *tests);
void add_view_tests(TCase *tests);
void add_opening_tests(TCase *tests);
void add_scan_tests(TCase *tests);
void add_bound_tests(TCase *tests);
void add_bulk_tests(TCase *tests);
void add_counting_tests(TCase *tests);
void add_region_tour_tests(TCase *tests);

/* Adds a test that runs once for each row of a table, with the row's index in `_i`. */
#define ADD_TABLE_TEST(tests, test, table) \
    tcase_add_loop_test((tests), (test), 0, (int)COUNT_OF(table))

/* Costs nothing unless it fails, unlike Check's own assertions. For hot loops. */
#define REQUIRE(condition) ((condition) ? (void)0 : (void)ck_abort_msg("%s", #condition))

/* A scenario and its run. */
typedef struct {
    Scenario scenario;
    Run run;
    Error error;
} Trial;

/* How to run a trial. Zeroed, it is as the scenario says. */
typedef struct {
    const char *allocator_name, *queue;
    const chunksim_allocator *allocator;
    BoundObserver observer;
} TrialOptions;

/* Loads TOML text as "case.toml", and runs it. Call trial_free() whether or not it succeeds. */
bool trial_run(Trial *trial, const char *text, const TrialOptions *options);

/* Frees a trial. */
void trial_free(Trial *trial);

/* The second half of an allocator, for tests of the first. */
void choose_first_chunk(void *self, const chunksim_view *view, chunksim_pick *pick);

/* Fails the test unless `text` holds `part`. */
void assert_contains(const char *text, const char *part);

/* Draws sizes, and often an order, for a domain; returns its device count. */
uint32_t random_layout(Random *random, Arena *arena, uint32_t most_devices, ChunkLayout *layout);

/* A small, crowded scenario of any sort, in which every job ends. The caller frees it. */
char *random_scenario(uint64_t seed);

/* One with a deep queue, most of whose jobs and nodes are of the common sorts. Likewise. */
char *plain_scenario(uint64_t seed);

/* The same in three partitions that lie one within another. Each job waits in just one. */
char *nested_scenario(uint64_t seed);

/* Either of those, with reservations ahead, some of all nodes. */
char *reserved_scenario(uint64_t seed);

/* The same with a partition of all nodes and one of each half. Some have reservations. */
char *divided_scenario(uint64_t seed);

/* A plain one whose nodes lie in small blocks, or under switches that are not joined. */
char *regional_scenario(uint64_t seed);

/* Any of those, with some of the oddities that rule short cuts out, such as cloud nodes. */
char *odd_scenario(uint64_t seed);

/* The same with few kinds of job, which wait in long lanes. */
char *crowded_scenario(uint64_t seed);

/* A small one with jobs that claim blocks, or nodes that boot, or nodes that lack memory. */
char *entangled_scenario(uint64_t seed);

/* One whose jobs mostly fill nodes without GPUs. Likewise. */
char *filling_scenario(uint64_t seed);

/* One whose jobs take any nodes of one CPU, as an SWF trace's do, at least at first. Likewise. */
char *processor_scenario(uint64_t seed);

/* One with many idle nodes under a tree of switches, and wide jobs. Likewise. */
char *switched_scenario(uint64_t seed);

/* One of several of the kinds above, with all its nodes under one tree if it had no topology. */
char *connected_scenario(uint64_t seed);

#endif
