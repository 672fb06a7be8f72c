/* Replays a workload under each list of chunk sizes, and ranks the lists. */
#ifndef CHUNKSIM_SIM_STUDY_TUNE_RANKING_H
#define CHUNKSIM_SIM_STUDY_TUNE_RANKING_H

#include "sim/study/setup.h"
#include "sim/study/tune/proposal.h"

typedef struct {
    Numbers sizes; /* empty for no chunks */
    int64_t rejected, never_started;

    /*
     * Lists reject different jobs, and some nearly all, so each is compared with no chunks on the
     * jobs that started both ways. The means are seconds.
     */
    int64_t compared;
    double mean_wait, mean_wait_unchunked;
} Candidate;

typedef struct {
    int64_t submitted;
    VECTOR(Candidate) candidates; /* by fewest jobs not started, then by least added wait */
} Ranking;

/* Ranks no chunks, and the lists that suit the proposals' GPUs, on the scenario of `inputs`. */
bool ranking_make(Ranking *ranking, Loader *loader, const chunksim_setup *setup,
                  const ScenarioInputs *inputs, const Proposals *proposals);

#endif
