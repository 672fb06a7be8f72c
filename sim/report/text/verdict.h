/* One run's report in a few sentences. */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_VERDICT_H
#define CHUNKSIM_SIM_REPORT_TEXT_VERDICT_H

#include <jansson.h>

/* An array of sentences, the weightiest first. NULL when memory runs out. */
json_t *verdict_json(const json_t *report);

#endif
