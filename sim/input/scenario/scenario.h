/* Everything that a replay needs, loaded from files and flags. Replays only read it. */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_SCENARIO_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_SCENARIO_H

#include "sim/core/replay.h"
#include "sim/input/cluster/cluster_file.h"
#include "sim/input/generator.h"
#include "sim/input/scenario/expectation.h"
#include "sim/input/scenario/overrides.h"
#include "sim/input/trace/trace.h"
#include "sim/input/trace/window.h"

/* What to load. */
typedef struct {
    const char *path; /* of the scenario file, or NULL */
    const char *text; /* its content, if that is not to be read from `path` */
    Strings clusters; /* if any, they replace the scenario's */
    VECTOR(Override) overrides;
    const chunksim_allocator *allocator; /* replaces the scenario's, unless it is NULL */
    PluginTerms terms;
} ScenarioInputs;

/* Adds a setting to a copy of other inputs, which stay as they were. False when memory runs out. */
bool inputs_add_override(ScenarioInputs *inputs, Arena *arena, Override override);

/* A name that events, expectations and dependencies can use. */
typedef struct {
    Place place;
    uint32_t tasks;       /* if it is an array's, how many; they follow it... */
    uint32_t task_stride; /* ...so far apart, with their steps between them */
} Watch;

/* It must not move once it is loaded. */
typedef struct {
    Arena arena;
    Notes notes;
    Interner sources;      /* the files that were read */
    const Value *document; /* with the overrides applied */
    const char *about;
    bool is_only_cluster; /* its file has nothing but a cluster's tables */

    Cluster cluster;
    SiteScheduler site;
    AllocatorChoice allocator;
    const Queue *queue;
    Policy policy;
    uint64_t seed;
    Time until;
    Time default_run_time; /* that CloudAI tests with no limit were given, or 0 */

    RequestTable requests;
    VECTOR(JobSpec) jobs; /* in order of arrival */
    Trace trace;
    Window window;
    Recipe recipe;
    FailureRates failure_rates;
    VECTOR(Event) events;             /* in time order */
    VECTOR(Expectation) expectations; /* in time order */

    /* The jobs that can be named: those listed, then those to be looked for in the workload. */
    Interner watched;
    VECTOR(Watch) watches;
    uint32_t listed_watches;
} Scenario;

/* Loads a scenario. Call scenario_free() whether or not it succeeds. */
bool scenario_load(Scenario *scenario, const ScenarioInputs *inputs, Error *error);

/* Frees all that a scenario holds. */
void scenario_free(Scenario *scenario);

/* Whether it has a trace or a generator. */
static inline bool scenario_has_stream(const Scenario *scenario)
{
    return scenario->trace.format || scenario->recipe.jobs > 0;
}

#endif
