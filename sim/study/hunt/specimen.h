/* The small scenarios that a hunt makes up and shrinks. */
#ifndef CHUNKSIM_SIM_STUDY_HUNT_SPECIMEN_H
#define CHUNKSIM_SIM_STUDY_HUNT_SPECIMEN_H

#include "model/base/random.h"
#include "model/base/text.h"

enum {
    SPECIMEN_KINDS = 2,
    SPECIMEN_JOBS = 40,
    SPECIMEN_LEVELS = 5,
    SPECIMEN_GPUS = 16,
    SPECIMEN_CPUS = 64
};

typedef struct {
    uint32_t nodes, gpus;
    uint32_t levels; /* 0 for no chunks */
    uint32_t sizes[SPECIMEN_LEVELS];
    uint32_t shuffle; /* the seed of its chunk order; 0 for device order */
} SpecimenKind;

typedef struct {
    uint32_t at, end; /* an end of 0 is never */
    uint32_t gpus;    /* on each node */
    uint32_t nodes, cpus;
    bool has_limit;
} SpecimenJob;

/* Jobs are in order of arrival, and are named j1, j2 and so on. */
typedef struct {
    SpecimenKind kinds[SPECIMEN_KINDS];
    SpecimenJob jobs[SPECIMEN_JOBS];
    uint32_t kind_count, job_count;
} Specimen;

/* Makes one up, crowded enough for choices to matter. */
void specimen_draw(Specimen *specimen, Random *random);

/* Appends its nodes and jobs as TOML. */
void specimen_write(const Specimen *specimen, Text *out);

/* Whether a candidate still shows what was found. */
typedef bool SpecimenTest(void *context, const Specimen *candidate);

/* Simplifies a specimen for as long as the test holds. */
void specimen_shrink(Specimen *specimen, SpecimenTest *test, void *context);

#endif
