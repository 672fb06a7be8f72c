/*
 * Slurm writes everything as records of Key=Value fields. Each field_ reader takes NULL for a field
 * that is absent, and then leaves its result alone and succeeds.
 */
#ifndef CHUNKSIM_SIM_INPUT_SLURM_RECORD_H
#define CHUNKSIM_SIM_INPUT_SLURM_RECORD_H

#include "model/domain.h"

typedef struct {
    const char *key, *value;
    Place place;
} Field;

/* Zeroed, it is empty. Its first field says what it describes. */
typedef struct Record {
    VECTOR(Field) fields;
    const struct Record *defaults; /* for the keys that it lacks; or NULL */
} Record;

typedef VECTOR(Record) Records;

/* Whether a word is one of `choices`, such as "yes|true", in any letter case. */
bool word_is_among(Span word, const char *choices);

/* Whether a list such as "a,b" or "A+B" has one of the `choices`. */
bool list_has(const char *list, const char *choices);

/*
 * The key of the first line that only Slurm's files have, such as "NodeName". Empty if there is no
 * such line, or the text shows itself to be TOML first.
 */
Span slurm_leading_key(Span text);

/* Appends a field whose strings last. Too many, or a name that is not UTF-8, are an error. */
bool record_append(Record *record, Loader *loader, Field field);

/* The same, with a copy of the strings. */
bool record_add(Record *record, Loader *loader, Place place, Span key, Span value);

/* Appends the Key=Value items of a field, which may be NULL. Bare words are left out. */
bool record_add_list(Record *record, Loader *loader, const Field *list);

/* Takes over the fields of `other`, from number `first` on, in place of any with the same keys. */
bool record_merge(Record *record, Loader *loader, const Record *other, size_t first);

/* The last field with one of the `keys`, such as "CPUs|Procs", or else the default. Or NULL. */
const Field *record_get(const Record *record, const char *keys);

/* The value of that field, or "". */
const char *record_value(const Record *record, const char *keys);

/* A near miss of a key is an error. Any other strange key may be a newer Slurm's, so is noted. */
bool record_check_keys(const Record *record, Loader *loader, const char *keys);

/* Fails with "KEY must be WHAT". */
bool field_must_be(Loader *loader, const Field *field, const char *what);

/* A whole number from `least` to `most`. */
bool field_count(Loader *loader, const Field *field, uint32_t least, uint32_t most,
                 uint32_t *count);

/* MiB. "UNLIMITED" gives 0. */
bool field_memory(Loader *loader, const Field *field, int64_t *mebibytes);

/* A time limit, rounded up to minutes, or NEVER. */
bool field_limit(Loader *loader, const Field *field, Time *limit);

/* YES or NO, in any of their spellings. */
bool field_boolean(Loader *loader, const Field *field, bool *boolean);

/* One of the `choices`, as its index. */
bool field_choice(Loader *loader, const Field *field, const char *choices, uint32_t *choice);

/* Whole numbers, with commas or slashes between them. */
bool field_numbers(Loader *loader, const Field *field, Numbers *numbers);

/* Ranges such as "0-7,16", of numbers below MAX_NODE_CPUS, appended as pairs of first and last. */
bool field_ranges(Loader *loader, const Field *field, Numbers *bounds);

/* The first field, which every record that was read has. */
static inline const Field *record_head(const Record *record)
{
    return &record->fields.items[0];
}

/* Whether the first field has one of the `keys`. */
static inline bool record_is(const Record *record, const char *keys)
{
    return word_is_among(span_of(record_head(record)->key), keys);
}

#endif
