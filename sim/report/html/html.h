/* The report as one HTML file that needs nothing else. */
#ifndef CHUNKSIM_SIM_REPORT_HTML_HTML_H
#define CHUNKSIM_SIM_REPORT_HTML_HTML_H

#include <jansson.h>

#include "sim/report/sink.h"

/*
 * Writes the page for a document, whose strings are all shown as plain text:
 *
 *   {"title": TEXT, "verdict": [SENTENCE...], "notes": [TEXT...],
 *    "table": [[CELL...]...],   optional: strings, with the header first and a column a run
 *    "runs": [{"label": TEXT, "report": as run --json, "history": from history_json()}...]}
 *
 * There is at least one run. NULL stands for a document that memory did not suffice for.
 */
bool html_write(const json_t *document, const chunksim_sink *sink, Error *error);

/* The files in sim/report/html/, as strings. The Makefile generates their definitions. */
extern const unsigned char PAGE_HTML[], PAGE_STYLE[], PAGE_SCRIPT[];

#endif
