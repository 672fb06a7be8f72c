/* The report of a run as one screen of text. It shows nothing that the JSON report lacks. */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_SUMMARY_H
#define CHUNKSIM_SIM_REPORT_TEXT_SUMMARY_H

#include <jansson.h>

#include "sim/report/text/style.h"

/* Appends the summary of a JSON report. */
void summary_write(Page *page, const json_t *report);

/* Appends what was run: "7,000 jobs on 32 nodes with 256 GPUs: first-fit, fifo queue". */
void summary_title(Text *title, const json_t *report);

/* Warning number `index` on how to read the report, or NULL past the last. */
const char *summary_remark(const json_t *report, size_t index);

#endif
