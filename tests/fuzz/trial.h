/* For targets that need a scenario loaded, or replayed. */
#ifndef CHUNKSIM_TESTS_FUZZ_TRIAL_H
#define CHUNKSIM_TESTS_FUZZ_TRIAL_H

#include "sim/study/run.h"
#include "tests/fuzz/harness.h"

/* Loads a small cluster with some of everything, and a few jobs. The caller frees it. */
void trial_load_sample(Scenario *scenario, Override *override);

/* The same without overrides, loaded once and kept. */
const Scenario *trial_sample(void);

/* Checks that the cluster, written as TOML, reads in again and is then written the same. */
void trial_check_emission(Fuzz *fuzz, const Scenario *scenario);

/* Replays the first thousand or so instants. `observer` may be NULL. The caller frees the run. */
bool trial_replay(Fuzz *fuzz, Run *run, const Scenario *scenario, const BoundObserver *observer);

#endif
