/* Runs independent tasks on several threads, and takes their results in order. */
#ifndef CHUNKSIM_SIM_STUDY_PARALLEL_H
#define CHUNKSIM_SIM_STUDY_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t count;
    uint32_t threads; /* at most; 0 for one a processor */
    void *context;
    /* Runs on any thread, beside others. */
    void (*work)(void *context, size_t task);
    /* Runs on the caller's thread, for task 0, 1 and so on. False stops the tasks not yet begun. */
    bool (*collect)(void *context, size_t task);
} Tasks;

/* Returns once no task is running: true if all were collected. It makes do with fewer threads. */
bool tasks_run(const Tasks *tasks);

#endif
