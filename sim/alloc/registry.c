#include "sim/alloc/registry.h"

/* In the order of the help. */
#define BUILT_INS(ROW)     \
    ROW(FIRST_FIT)         \
    ROW(ALIGNED_FIRST_FIT) \
    ROW(ALIGNED_BEST_FIT)  \
    ROW(SLURM)             \
    ROW(LIFETIME_FIT)      \
    ROW(FGD)               \
    ROW(RESOURCE_BEST_FIT) \
    ROW(RANDOM_FIT)

#define DECLARATION(name) extern const chunksim_allocator name;
#define ADDRESS(name) &(name),
BUILT_INS(DECLARATION)
static const chunksim_allocator *const ALLOCATORS[] = {BUILT_INS(ADDRESS)};

const chunksim_allocator *chunksim_built_in_allocator(size_t index)
{
    return index < COUNT_OF(ALLOCATORS) ? ALLOCATORS[index] : NULL;
}

const chunksim_allocator *built_in_named(Span name)
{
    for (size_t i = 0; i < COUNT_OF(ALLOCATORS); i++)
        if (span_equals(name, ALLOCATORS[i]->name))
            return ALLOCATORS[i];
    return NULL;
}

bool allocator_check(const chunksim_allocator *allocator, Place place, Error *error)
{
    if (allocator->abi < 1 || allocator->abi > CHUNKSIM_ALLOCATOR_ABI)
        return FAIL_AS(error, FAULT_ALLOCATOR, place,
                       "the plug-in has ABI version %u, and this chunksim has %d; build it again "
                       "with this chunksim's header",
                       allocator->abi, CHUNKSIM_ALLOCATOR_ABI);
    return (allocator->name && allocator->choose_nodes && allocator->choose_gpus) ||
           FAIL_AS(error, FAULT_ALLOCATOR, place,
                   "the plug-in must set name, choose_nodes and choose_gpus");
}
