/* Figures in a JSON tree, known by dotted paths such as "wait.by_size.8.p95". */
#ifndef CHUNKSIM_SIM_METRICS_FIGURES_H
#define CHUNKSIM_SIM_METRICS_FIGURES_H

#include "sim/json/values.h"

typedef enum { BETTER_LOWER = -1, BETTER_NEITHER = 0, BETTER_HIGHER = 1 } Better;

typedef enum { SPLIT_NONE, SPLIT_BY_SIZE, SPLIT_BY_RULE } Split;

/* What comparisons and baselines must know of a figure. */
typedef struct {
    const char *path;
    const char *label; /* of its row in a comparison, or NULL for no row */
    const char *unit;  /* "count", "seconds" or "share" */
    Better better;
    Split split; /* if there is one, `path` has the parts, and each of those has `key` */
    const char *key;
    bool is_zero_if_absent;
    bool is_only_compared; /* baselines skip it, as they do one with no better way */
} FigureSpec;

/*
 * Stores `value` at the path that the format gives, making the objects on the way. Takes over the
 * value, which may be NULL for one that could not be made. False when memory runs out.
 */
bool figure_put(json_t *root, json_t *value, const char *path_format, ...) PRINTF_LIKE(3, 4);

/* What is at a path, or NULL. */
json_t *figure_find(const json_t *root, const char *path);

/* The number at a path, or 0. */
double figure_number(const json_t *root, const char *path);

/* The string at a path, or NULL. */
const char *figure_string(const json_t *root, const char *path);

#endif
