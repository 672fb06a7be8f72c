/* Reads the options of sbatch, salloc and srun, as a user would type them, into a request. */
#ifndef CHUNKSIM_MODEL_SBATCH_H
#define CHUNKSIM_MODEL_SBATCH_H

#include "model/request.h"

typedef enum { COMMAND_SBATCH, COMMAND_SALLOC, COMMAND_SRUN } Command;

typedef struct {
    Request request;
    Amounts amounts;
    const char *begin, *dependency, *array; /* as written, or NULL */
    bool is_killed_if_never_met;            /* by its dependency */
} Submission;

/* Where the options were written, and where their strings go. */
typedef struct {
    Loader *loader;
    RequestTable *requests;
    Place place;
    Command command;
    bool has_program; /* a word that is no option is expected, and gets no note */
} OptionSource;

/*
 * Adds the options in `text` to `submission`, stopping at the first word that is no option. One
 * that the command does not have is an error, and one that is not modelled gets a note. Values that
 * Slurm would refuse are no error: they set the request's refusal.
 */
bool sbatch_parse(const OptionSource *source, const char *text, Submission *submission);

#endif
