/*
 * Reads typed settings out of TOML values. Each read_ function takes NULL for a key that is absent,
 * and then leaves its result alone and succeeds.
 */
#ifndef CHUNKSIM_SIM_INPUT_VALUES_H
#define CHUNKSIM_SIM_INPUT_VALUES_H

#include "model/cluster.h"
#include "sim/input/toml.h"

/* A list of keys for read_keys(). */
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A key's value, or NULL if it is absent, or `table` is NULL or no table. */
const Value *value_get(const Value *table, const char *key);

/* Whether a NULL-terminated list has a key. */
bool keys_have(const char *const *keys, const char *key);

/* Fails with "'KEY' must be WHAT". */
bool value_must_be(Loader *loader, const Value *value, const char *what);

/* Checks that this is a table with only keys from one list or the other, which may be NULL. */
bool read_keys(Loader *loader, const Value *table, const char *const *keys,
               const char *const *more_keys);

/* Checks that a table has this key. */
bool read_required(Loader *loader, const Value *table, const char *key);

/* Is given each item in turn. */
typedef bool ItemReader(void *context, const Value *item);

/* Reads each table of an array of tables. */
bool read_tables(Loader *loader, const Value *value, ItemReader *read, void *context);

/* A string. */
bool read_string(Loader *loader, const Value *value, const char **string);

/* A string, or an array of them joined with commas. */
bool read_list(Loader *loader, const Value *value, const char **list);

/* The nodes of a hostlist, or of an array of them, appended to `nodes`. */
bool read_nodes(Loader *loader, const Value *value, const Cluster *cluster, NodeList *nodes);

/* Adds the features in a list such as "a,b" that was written at `place`, up to their limit. */
bool read_features(Loader *loader, Place place, const char *list, Strings *features);

/* true or false. */
bool read_boolean(Loader *loader, const Value *value, bool *boolean);

/* A whole number from `least` to `most`. */
bool read_integer(Loader *loader, const Value *value, int64_t least, int64_t most,
                  int64_t *integer);

/* The same, for a count. */
bool read_count(Loader *loader, const Value *value, uint32_t least, uint32_t most, uint32_t *count);

/* Any number from `least` to `most`. */
bool read_real(Loader *loader, const Value *value, double least, double most, double *real);

/* An array of whole numbers. */
bool read_numbers(Loader *loader, const Value *value, Numbers *numbers);

/* Seconds, or a string such as "1h30m". */
bool read_time(Loader *loader, const Value *value, Time *time);

/* A time, or "unlimited" for NEVER. */
bool read_limit(Loader *loader, const Value *value, Time *limit);

/* MiB, or a string such as "64G". */
bool read_memory(Loader *loader, const Value *value, int64_t *mebibytes);

/* One of a NULL-terminated list of words, as its index. */
bool read_choice(Loader *loader, const Value *value, const char *const *words, uint32_t *choice);

#endif
