/* What the fuzz targets share. A target takes any bytes, and aborts if a promise is broken. */
#ifndef CHUNKSIM_TESTS_FUZZ_HARNESS_H
#define CHUNKSIM_TESTS_FUZZ_HARNESS_H

#include "model/base/error.h"

/* One input, and all that lasts as long as it. */
typedef struct {
    Span input;    /* a zero byte follows it */
    Loader loader; /* with a fresh error */
    Strings files; /* that were written for it */
} Fuzz;

typedef void Target(Fuzz *fuzz);

Target fuzz_baseline, fuzz_constraint, fuzz_csv, fuzz_hostlist, fuzz_links, fuzz_protocol,
    fuzz_replay, fuzz_sacct, fuzz_sbatch, fuzz_scenario, fuzz_slurm, fuzz_swf, fuzz_units;

typedef struct {
    const char *name; /* also of its corpus and its dictionary */
    Target *run;
} NamedTarget;

/* The last has no name. */
extern const NamedTarget TARGETS[];

/* Gives a target one input, confined to the scratch folder. */
void fuzz_one(Target *target, Span input);

/* Prints a broken promise, with a detail that may be empty, and aborts. */
_Noreturn void fuzz_abort(Place place, const char *promise, const char *detail);

#define HOLDS_FOR(condition, detail) \
    ((condition) ? (void)0 : fuzz_abort((Place){__FILE__, __LINE__}, #condition, (detail)))
#define HOLDS(condition) HOLDS_FOR((condition), "")

/* Returns `ok`, having checked that success left no error, and that failure names file and line. */
bool fuzz_outcome(const Fuzz *fuzz, bool ok);

/* Checks that a message is UTF-8, and holds nothing that a terminal would obey. */
void fuzz_check_printable(const char *message);

/* Writes a file in the scratch folder, and returns its path. */
const char *fuzz_write(Fuzz *fuzz, const char *name, Span content);

/* Writes the input likewise, except that a line such as "==> gres.conf" begins another file. */
const char *fuzz_write_input(Fuzz *fuzz, const char *name);

/* Whether the input seems to name thousands of nodes. That is valid, but too slow to fuzz. */
bool fuzz_names_many_nodes(const Fuzz *fuzz);

/* The scratch folder, with a slash at its end. It is made once, and removed at exit. */
const char *scratch_folder(void);

/* While this is on, the library finds no file outside the scratch folder. */
void confine(bool is_on);

#endif
