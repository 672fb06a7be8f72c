#include "sim/queue/queues.h"

#include <string.h>

#include "model/base/suggest.h"

static const Queue *const QUEUES[] = {&FIFO_QUEUE, &GREEDY_QUEUE, &EASY_QUEUE, &BACKFILL_QUEUE};

const Queue *queue_find(const char *name, Place place, Error *error)
{
    Suggestion suggestion = {.typed = span_of(name)};
    for (size_t i = 0; i < COUNT_OF(QUEUES); i++) {
        if (strcmp(QUEUES[i]->name, name) == 0)
            return QUEUES[i];
        suggestion_consider(&suggestion, QUEUES[i]->name);
    }
    error_set(error, FAULT_INPUT, place,
              "unknown queue '%.200s' (there are fifo, greedy, easy and backfill)%s", name,
              suggestion_phrase(&suggestion));
    return NULL;
}
