/* The report of a run as one screen of text. It shows nothing that the JSON report lacks. */
#ifndef CHUNKSIM_SIM_REPORT_SUMMARY_H
#define CHUNKSIM_SIM_REPORT_SUMMARY_H

#include <jansson.h>

#include "sim/report/style.h"

/* Appends the summary of a JSON report. */
void summary_write(Page *page, const json_t *report);

#endif
