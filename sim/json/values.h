/* Makes JSON values. What returns one returns NULL when memory runs out. */
#ifndef CHUNKSIM_SIM_JSON_VALUES_H
#define CHUNKSIM_SIM_JSON_VALUES_H

#include <jansson.h>

#include "model/domain.h"

/* Returns `value` if `is_complete`; otherwise drops it and returns NULL. */
json_t *json_if(json_t *value, bool is_complete);

/* Appends an item and returns the array. On failure, or if either is NULL, drops both. */
json_t *json_append(json_t *array, json_t *item);

/* The members of a set, as an array. */
json_t *json_bits(const Word *set, uint32_t words);

/* An array of these numbers. */
json_t *json_numbers(const Numbers *numbers);

/* An array of these strings, each as json_text() makes it. */
json_t *json_strings(const Strings *strings);

/* A hash as a string, since JSON's integers are too short. */
json_t *json_hash(uint64_t hash);

/* A number that is written without a point if it is whole. */
json_t *json_amount(double amount);

/* Seconds, or null for NEVER. */
json_t *json_time(Time time);

/* A user's string, with any bytes that are not UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);

/* Appends those of `items` that the array does not have yet. False when memory runs out. */
bool json_extend_unique(json_t *array, const json_t *items);

/* Appends the notes that the array does not have yet, and returns it as json_append() does. */
json_t *json_append_notes(json_t *array, const Notes *notes);

#endif
