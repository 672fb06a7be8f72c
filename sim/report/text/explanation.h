/* One job's fate, in words. */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_EXPLANATION_H
#define CHUNKSIM_SIM_REPORT_TEXT_EXPLANATION_H

#include <jansson.h>

#include "sim/report/text/style.h"

/* Appends the text for a witness's account. */
void explanation_write(Page *page, const json_t *account);

#endif
