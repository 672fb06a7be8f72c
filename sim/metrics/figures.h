/* Figures in a JSON tree, known by dotted paths such as "wait.by_size.8.p95". */
#ifndef CHUNKSIM_SIM_METRICS_FIGURES_H
#define CHUNKSIM_SIM_METRICS_FIGURES_H

#include "sim/json/values.h"

/*
 * Stores `value` at the path that the format gives, making the objects on the way. Takes over the
 * value, which may be NULL for one that could not be made. False when memory runs out.
 */
bool figure_put(json_t *root, json_t *value, const char *path_format, ...) PRINTF_LIKE(3, 4);

/* What is at a path, or NULL. */
json_t *figure_find(const json_t *root, const char *path);

/* The number at a path, or 0. */
double figure_number(const json_t *root, const char *path);

#endif
