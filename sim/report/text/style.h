/* Emphasis in text for a terminal. */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_STYLE_H
#define CHUNKSIM_SIM_REPORT_TEXT_STYLE_H

#include "model/base/text.h"

typedef enum { TONE_STRONG, TONE_FAINT, TONE_GOOD, TONE_BAD, TONE_WARNING } Tone;

/* Text, and whether it may be coloured. */
typedef struct {
    Text text;
    bool has_colour;
} Page;

/* Appends words in a tone. */
void page_add(Page *page, Tone tone, const char *words);

/* Appends a heading on a line of its own, after an empty one. */
void page_add_heading(Page *page, const char *heading);

/* Appends a share as "42.8%". What is nearly nothing or nearly all is not rounded to that. */
void text_add_percent(Text *text, double share);

/* Appends "1 job" or "2,000 jobs". */
void text_add_counted(Text *text, double count, const char *noun);

#endif
