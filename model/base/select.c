#include "model/base/select.h"

#include "model/base/random.h"

/* Moves the values below `bound` to the front, and returns how many they are. */
static size_t partition_below(Time *values, size_t count, Time bound)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Time value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < bound;
    }
    return below;
}

Time select_rank(Time *values, size_t count, size_t rank)
{
    Random random = {0};
    while (count > 1) {
        Time pivot = values[random_next(&random) % count];
        size_t below = partition_below(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        size_t up_to = below + partition_below(values + below, count - below, pivot + 1);
        if (rank < up_to)
            return pivot;
        values += up_to;
        count -= up_to;
        rank -= up_to;
    }
    return values[0];
}
