/* What a caller asked for: the files, the settings, and the options of each study. */
#ifndef CHUNKSIM_SIM_STUDY_SETUP_H
#define CHUNKSIM_SIM_STUDY_SETUP_H

#include <chunksim/chunksim.h>

#include "sim/input/scenario/scenario.h"
#include "sim/report/cluster/info.h"

typedef struct {
    Strings filters;
    const char *junit; /* a path, or NULL */
    bool updates, watches;
} TestOptions;

typedef struct {
    const char *topo, *chunk_sizes; /* as they were written, or NULL */
} TuneOptions;

enum { MOST_SHARDS = 100000 };

/* Part `index` of `count`, from 1. Zeroed, it stands for the whole. */
typedef struct {
    uint32_t index, count;
} Shard;

typedef struct {
    const char *layout;
    Strings allocators, varied; /* each is a list, as it was written */
    uint32_t seeds;
    Shard shard;
    bool merges;
} CompareOptions;

struct chunksim_setup {
    Arena arena;
    Strings paths;         /* of scenarios, or folders of them */
    ScenarioInputs inputs; /* all but the path */
    Strings outputs;       /* files that the caller will write */
    Progress *progress;
    void *progress_context;
    chunksim_note_taker *take_note;
    void *note_context;
    uint32_t threads;
    const char *against;
    uint32_t tries;
    TestOptions test;
    TuneOptions tune;
    CompareOptions compare;

    Time at; /* -1 if not given */
    InfoOptions info;
};

/* Fails if the caller gave an allocator of its own that cannot be called. */
bool setup_check_allocator(const chunksim_setup *setup, Error *error);

/* The checked inputs of a setup that must name at most one scenario. */
bool setup_single_inputs(const chunksim_setup *setup, ScenarioInputs *inputs, Error *error);

/* Fails if one of the setup's outputs is the file `input`. */
bool setup_spares_file(const chunksim_setup *setup, const char *input, Error *error);

/* The same for all that a scenario was loaded from, with its allocator's code. */
bool setup_spares_scenario(const chunksim_setup *setup, const Scenario *scenario, Error *error);

/* Fails if the key that a flag sets is a well-known one, but lacks the name of its table. */
bool setup_check_key(const char *flag, const char *key, Error *error);

#endif
