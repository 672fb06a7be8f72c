/* Writes what tuning found, for people or as JSON. */
#ifndef CHUNKSIM_SIM_STUDY_TUNE_ADVICE_H
#define CHUNKSIM_SIM_STUDY_TUNE_ADVICE_H

#include "sim/report/text/style.h"
#include "sim/study/tune/ranking.h"

typedef struct {
    Proposals proposals; /* at least one */
    Ranking ranking;     /* empty without a workload */
} Advice;

/* Appends the advice as text. */
void advice_add_text(Page *page, const Advice *advice);

/* Appends the advice as a JSON object and a newline. */
void advice_add_json(Text *out, const Advice *advice);

#endif
