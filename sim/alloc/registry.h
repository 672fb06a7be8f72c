/* What loading an allocator needs besides chunksim_built_in_allocator(), the built-in list. */
#ifndef CHUNKSIM_SIM_ALLOC_REGISTRY_H
#define CHUNKSIM_SIM_ALLOC_REGISTRY_H

#include <chunksim/chunksim.h>

#include "model/base/error.h"
#include "model/base/text.h"

/* Stands in for an allocator in another process. */
extern const chunksim_allocator EXEC_BRIDGE;

/* The built-in allocator of that name, or NULL. */
const chunksim_allocator *built_in_named(Span name);

/* Fails unless an allocator from outside the library, known by `place`, can be called. */
bool allocator_check(const chunksim_allocator *allocator, Place place, Error *error);

#endif
