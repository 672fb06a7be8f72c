/* Tests one scenario. */
#ifndef CHUNKSIM_SIM_STUDY_TEST_TEST_CASE_H
#define CHUNKSIM_SIM_STUDY_TEST_TEST_CASE_H

#include "sim/study/setup.h"

typedef enum {
    OUTCOME_NO_SCENARIO, /* the file is only a cluster */
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_ERROR,
    OUTCOME_COUNT,
} Outcome;

typedef struct {
    const char *path;
    Outcome outcome;
    chunksim_status status;
    Text details; /* lines for the user */

    Arena arena;
    Strings files; /* the baseline, then all else that the outcome depends on; some may not exist */
    bool has_all_files, is_out_of_memory;
    const char *baseline_path;
    Text new_baseline; /* with "update", until it is saved */
} TestCase;

/* Loads, replays and checks the scenario at `path`, with the setup's settings. */
void test_case_run(TestCase *test, const char *path, const chunksim_setup *setup);

/* Writes the new baseline, if there is one and it differs. A failure becomes the outcome. */
void test_case_save(TestCase *test);

/* Frees what a case holds. It may be zeroed. */
void test_case_free(TestCase *test);

/* The outcome's name in JSON. */
const char *outcome_name(Outcome outcome);

#endif
