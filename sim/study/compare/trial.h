/* One replay of a comparison, and the little that is kept of it. */
#ifndef CHUNKSIM_SIM_STUDY_COMPARE_TRIAL_H
#define CHUNKSIM_SIM_STUDY_COMPARE_TRIAL_H

#include "sim/study/compare/design.h"

enum { NO_WAIT = -1 };

typedef struct {
    Time wait;     /* NO_WAIT if it never started */
    uint32_t gpus; /* that it got, not counting those that it was rounded up by */
} JobOutcome;

/* Zeroed, it has not run. */
typedef struct {
    Arena arena;
    VECTOR(JobOutcome) jobs; /* in order of arrival */
    size_t rows_before;      /* of the trace, ahead of its window */
    uint64_t arrivals;       /* a hash of their times and durations */
    json_t *summary;         /* {"report", "notes", "arrivals", "history"}; the last may be null */
} Trial;

typedef struct {
    bool keeps_history;
    Progress *progress;
    void *progress_context;
} TrialOptions;

/* Runs trial number `number` of a design. Call trial_clear() whether or not it succeeds. */
bool trial_play(Trial *trial, const Design *design, size_t number, const TrialOptions *options,
                Error *error);

/* All of a trial that has run. NULL when memory runs out. */
json_t *trial_json(const Trial *trial);

/* Undoes trial_json(). What was not made by it is an error at `place`. */
bool trial_read(Trial *trial, const json_t *json, Place place, Error *error);

/* Frees what a trial holds, and zeroes it. */
void trial_clear(Trial *trial);

#endif
