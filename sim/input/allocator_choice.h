/*
 * Reads what a user calls an allocator, and loads it: "NAME" or "PATH.so", either with
 * ":key=value,...", or "exec:COMMAND".
 */
#ifndef CHUNKSIM_SIM_INPUT_ALLOCATOR_CHOICE_H
#define CHUNKSIM_SIM_INPUT_ALLOCATOR_CHOICE_H

#include "sim/core/placer.h"

/*
 * Fills in `choice`, whose `place` and `terms` must be set. Code that a file names is loaded only
 * if the terms allow that. Call allocator_release() whether or not it succeeds.
 */
bool allocator_find(AllocatorChoice *choice, Loader *loader, const char *text);

/* Unloads a plug-in. The choice may be zeroed. */
void allocator_release(AllocatorChoice *choice);

#endif
