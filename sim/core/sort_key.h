/* A place in an order, such as that of the queue, or of the running jobs by deadline. */
#ifndef CHUNKSIM_SIM_CORE_SORT_KEY_H
#define CHUNKSIM_SIM_CORE_SORT_KEY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t major;
    uint64_t minor;
} SortKey;

#define LAST_KEY ((SortKey){INT64_MAX, UINT64_MAX})

static inline bool key_precedes(SortKey a, SortKey b)
{
    return (a.major < b.major) | ((a.major == b.major) & (a.minor < b.minor));
}

#endif
