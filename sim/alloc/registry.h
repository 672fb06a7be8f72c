/* Finds an allocator from what a user calls it: "NAME" or "NAME:key=value,key=value". */
#ifndef CHUNKSIM_SIM_ALLOC_REGISTRY_H
#define CHUNKSIM_SIM_ALLOC_REGISTRY_H

#include "sim/core/placer.h"

/* The built-in allocators; the last is NULL. */
extern const chunksim_allocator *const BUILT_IN_ALLOCATORS[];

/* Fills in `choice`. An unknown name or a malformed parameter is an error. */
bool allocator_find(AllocatorChoice *choice, Loader *loader, Place place, const char *text);

#endif
