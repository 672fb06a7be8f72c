/* A comparison's result, as a verdict and one table. */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_COMPARISON_H
#define CHUNKSIM_SIM_REPORT_TEXT_COMPARISON_H

#include <jansson.h>

#include "sim/report/text/style.h"

/* Appends it as text. */
void comparison_write(Page *page, const json_t *result);

/* The document that html_write() takes, with these runs. NULL when memory runs out. */
json_t *comparison_page(const json_t *result, json_t *runs);

#endif
