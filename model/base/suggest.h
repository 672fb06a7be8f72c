/* Finds the known word that a mistyped one was probably meant to be. */
#ifndef CHUNKSIM_MODEL_BASE_SUGGEST_H
#define CHUNKSIM_MODEL_BASE_SUGGEST_H

#include "model/base/text.h"

/* Start with only `typed` set. */
typedef struct {
    Span typed;
    const char *nearest; /* NULL while no word has come close */
    size_t distance;
    char phrase[128];
} Suggestion;

/* Weighs one known word, which must outlive the suggestion. The earlier word wins a tie. */
void suggestion_consider(Suggestion *suggestion, const char *known);

/* "; did you mean 'WORD'?", or "" if no word came close. Lives in the suggestion. */
const char *suggestion_phrase(Suggestion *suggestion);

#endif
