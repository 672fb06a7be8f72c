/* What spreadsheets, web pages, terminals and joined files leave in text. */
#ifndef CHUNKSIM_SIM_INPUT_INVISIBLES_H
#define CHUNKSIM_SIM_INPUT_INVISIBLES_H

#include "model/base/text.h"

/* None has more bytes than this. Text that comes in blocks is searched again from so far back. */
enum { LONGEST_INVISIBLE = 64 };

/* Which to replace. No-break spaces become plain ones, and the others are dropped. */
typedef enum {
    INVISIBLES_ALL,  /* the next, with zero-width spaces and colour codes */
    INVISIBLES_BASIC /* no-break spaces and byte order marks; stored hashes rely on just these */
} Invisibles;

/* Whether a terminated text may have any. False means that there is nothing to replace. */
bool invisibles_may_be_in(const char *text);

/* True only if a text has none, and no zero byte. It is quick, but never true of a short text. */
bool invisibles_are_ruled_out(Span text);

/* Replaces them in place. Returns the new length of the text, which is terminated. */
size_t invisibles_replace(char *text, size_t length, Invisibles which);

#endif
