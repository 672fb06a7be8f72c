/* Figures in a JSON tree, known by dotted paths such as "wait.by_size.8.p95". */
#ifndef CHUNKSIM_SIM_METRICS_FIGURES_H
#define CHUNKSIM_SIM_METRICS_FIGURES_H

#include <jansson.h>

#include "model/cluster.h"

/*
 * Stores `value` at the path that the format gives, making the objects on the way. Takes over the
 * value, which may be NULL for one that could not be made. False when memory runs out.
 */
bool figure_put(json_t *root, json_t *value, const char *path_format, ...) PRINTF_LIKE(3, 4);

/* What is at a path, or NULL. */
json_t *figure_find(const json_t *root, const char *path);

/* The number at a path, or 0. */
double figure_number(const json_t *root, const char *path);

/* Returns `value` if `is_complete`; otherwise drops it and returns NULL. */
json_t *json_if(json_t *value, bool is_complete);

/* Appends an item and returns the array. If either is NULL or memory runs out, drops both for NULL.
 */
json_t *json_append(json_t *array, json_t *item);

/* The cluster's nodes, cpus, gpus and partitions, counted. */
json_t *cluster_totals_json(const Cluster *cluster);

/* The members of a set, as an array. */
json_t *json_bits(const Word *set, uint32_t words);

/* A number that is written without a point if it is whole. */
json_t *json_amount(double amount);

/* Seconds, or null for NEVER. */
json_t *json_time(Time time);

/* A user's string, with any bytes that are not UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);

/* Appends a value as JSON, on one line or indented. Equal values give equal bytes. */
void text_add_json(Text *text, const json_t *value, bool is_indented);

/* Appends what json_text() makes of a string, and is quick with a plain one. */
void text_add_json_string(Text *text, const char *string);

/* Appends a value as compact JSON, with every digit that it takes to read it back the same. */
void text_add_exact_json(Text *text, const json_t *value);

/* Appends those of `items` that the array does not have yet. False when memory runs out. */
bool json_extend_unique(json_t *array, const json_t *items);

/* Appends the notes that the array does not have yet, and returns it as json_append() does. */
json_t *json_append_notes(json_t *array, const Notes *notes);

#endif
