/* The table of options behind sbatch_parse(). */
#ifndef CHUNKSIM_MODEL_SBATCH_OPTIONS_H
#define CHUNKSIM_MODEL_SBATCH_OPTIONS_H

#include "model/sbatch.h"

typedef enum { VALUE_NONE, VALUE_REQUIRED, VALUE_OPTIONAL } ValueNeed;

/* What one command line has said so far. */
typedef struct {
    const OptionSource *source;
    Submission *submission;
    Request *request;
    const struct Option *option; /* being applied */
    bool has_gres_gpus, has_gpus_per_node;
    bool hints_one_thread, has_count_per_core;
    bool has_priority; /* which --nice then leaves alone */
} OptionState;

/* Applies the option's value. False only when memory runs out. */
typedef bool OptionHandler(OptionState *state, Span value);

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for the table to read well */
typedef struct Option {
    const char *name;
    char letter; /* or 0 */
    ValueNeed value;
    OptionHandler *apply; /* NULL if it has no bearing on placement */
    size_t detail;        /* for the handler: a field's offset, a flag, or a basis */
    bool is_srun_only;    /* or salloc's */
} Option;

/* All options; the last has no name. */
extern const Option OPTIONS[];

/* Settles the options that overrule or exclude each other, once all have been applied. */
void options_finish(OptionState *state);

/* Marks the request as one that Slurm would refuse. Returns true, as a handler must. */
bool option_refuse(OptionState *state, Rule rule);

/* The handlers of the options that ask for GPUs and other generic resources. */
OptionHandler option_gres, option_gpus, option_tres_per_task, option_gres_flags;

#endif
