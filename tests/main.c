/* Runs the unit tests. CK_RUN_CASE=NAME picks one group. */
#include <stdlib.h>

#include "tests/support.h"

static const struct {
    const char *name;
    void (*add)(TCase *tests);
} GROUPS[] = {
    {"units", add_unit_tests},
    {"chunks", add_chunk_tests},
    {"tree", add_tree_tests},
    {"roster", add_roster_tests},
    {"outlooks", add_outlook_tests},
    {"input-errors", add_input_error_tests},
    {"checker", add_checker_tests},
    {"properties", add_property_tests},
    {"tuning", add_tuning_tests},
    {"checker-rules", add_checker_rule_tests},
    {"shortcuts", add_shortcut_tests},
    {"view", add_view_tests},
    {"promises", add_promise_tests},
    {"rooms", add_room_tests},
    {"bulk", add_bulk_tests},
    {"counting", add_counting_tests},
    {"ceilings", add_ceiling_tests},
    {"large-clusters", add_large_cluster_tests},
    {"cohorts", add_cohort_tests},
    {"scan", add_scan_tests},
    {"openings", add_opening_tests},
    {"bounds", add_bound_tests},
    {"impartial", add_impartial_tests},
    {"share-stores", add_share_store_tests},
    {"region-tour", add_region_tour_tests},
};

int main(void)
{
    Suite *suite = suite_create("chunksim");
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++) {
        TCase *tests = tcase_create(GROUPS[i].name);
        tcase_set_timeout(tests, 300); /* against hangs; no test is about speed */
        GROUPS[i].add(tests);
        suite_add_tcase(suite, tests);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
