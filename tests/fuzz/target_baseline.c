/* A baseline gives an error, or can be held against a run and says why if it does not hold. */
#include "sim/study/test/baseline.h"
#include "tests/fuzz/trial.h"

void fuzz_baseline(Fuzz *fuzz)
{
    const Scenario *scenario = trial_sample();
    const char *path = fuzz_write(fuzz, "sample.baseline.json", fuzz->input);
    Baseline baseline;
    Run run = {0};
    Text verdict = {0};
    if (fuzz_outcome(fuzz, baseline_open(&baseline, scenario, path, false, fuzz->loader.error))) {
        /* So that a change to the sample or its digest cannot keep the corpus from going deeper. */
        HOLDS(json_object_update(json_object_get(baseline.old, "input"), baseline.input) == 0);
        BoundObserver observer = {&DECISIONS_OBSERVER, &baseline.decisions};
        HOLDS_FOR(trial_replay(fuzz, &run, scenario, &observer), fuzz->loader.error->text);
        HOLDS(baseline_holds(&baseline, run.report, &verdict) || verdict.length > 0);
        fuzz_check_printable(text_string(&verdict));
    }
    HOLDS(text_free(&verdict));
    run_free(&run);
    baseline_close(&baseline);
}
