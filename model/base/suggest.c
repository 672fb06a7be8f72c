#include "model/base/suggest.h"

#include <stdio.h>

#include "model/base/numbers.h"

enum { LONGEST_WORD = 64 };

/* Edits from one word to the other, where swapping two neighbours is one and case is free. */
static size_t edit_distance(Span a, Span b)
{
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            uint32_t best = (uint32_t)(i + j);
            if (i > 0 && j > 0) {
                bool differ = to_lower(a.start[i - 1]) != to_lower(b.start[j - 1]);
                best = min_u32(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = min_u32(best, cost[i - 1][j - 1] + (uint32_t)differ);
            }
            if (i > 1 && j > 1 && a.start[i - 1] == b.start[j - 2] &&
                a.start[i - 2] == b.start[j - 1])
                best = min_u32(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.length][b.length];
}

void suggestion_consider(Suggestion *suggestion, const char *known)
{
    Span word = span_of(known);
    Span typed = suggestion->typed;
    if (word.length > LONGEST_WORD || typed.length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(typed, word);
    size_t longer = word.length > typed.length ? word.length : typed.length;
    bool is_close = distance <= (longer + 1) / 2;
    if (is_close && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

const char *suggestion_phrase(Suggestion *suggestion)
{
    if (!suggestion->nearest)
        return "";
    (void)snprintf(suggestion->phrase, sizeof suggestion->phrase, "; did you mean '%s'?",
                   suggestion->nearest);
    return suggestion->phrase;
}
