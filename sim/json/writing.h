/* Writes JSON values as text that is safe on a terminal. */
#ifndef CHUNKSIM_SIM_JSON_WRITING_H
#define CHUNKSIM_SIM_JSON_WRITING_H

#include <jansson.h>

#include "model/base/text.h"

/* Appends a value as JSON, on one line or indented. Equal values give equal bytes. */
void text_add_json(Text *text, const json_t *value, bool is_indented);

/* Appends a whole report: indented, and with a line break after it. */
void text_add_json_document(Text *text, const json_t *value);

/* Appends what json_text() makes of a string, and is quick with a plain one. */
void text_add_json_string(Text *text, const char *string);

/* Appends a value as compact JSON, with every digit that it takes to read it back the same. */
void text_add_exact_json(Text *text, const json_t *value);

#endif
