/* Test results as the JUnit XML that CI services read. */
#ifndef CHUNKSIM_SIM_STUDY_TEST_JUNIT_H
#define CHUNKSIM_SIM_STUDY_TEST_JUNIT_H

#include "sim/study/test/test_case.h"

/* Appends the document. `tally` counts the cases by outcome. */
void junit_write(Text *out, const TestCase *cases, size_t count, const size_t *tally);

#endif
