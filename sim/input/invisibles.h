/* What spreadsheets, web pages, terminals and joined files leave in text. */
#ifndef CHUNKSIM_SIM_INPUT_INVISIBLES_H
#define CHUNKSIM_SIM_INPUT_INVISIBLES_H

#include "model/base/text.h"

/* None has more bytes than this. Text that comes in blocks is searched again from so far back. */
enum { LONGEST_INVISIBLE = 64 };

/* Whether a terminated text may have any. False means that there is nothing to replace. */
bool invisibles_may_be_in(const char *text);

/*
 * Makes no-break spaces plain, and drops zero-width ones, byte order marks and colour codes.
 * Returns the new length of the text, which is terminated.
 */
size_t invisibles_replace(char *text, size_t length);

#endif
