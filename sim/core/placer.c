#include "sim/core/placer.h"

#include "model/base/hints.h"
#include "model/checker.h"
#include "sim/core/replay.h"

/* Tells the watcher that a call into a plug-in, about a job or none, begins or has ended. */
static inline void watch(const Placer *placer, bool begins, const Job *job)
{
    const PluginTerms *terms = placer->watched_on;
    if (UNLIKELY(terms))
        terms->watcher(terms->watcher_context, begins ? placer->allocator->name : NULL,
                       job ? job->spec.name : NULL, terms->timeout);
}

static void choose_nodes(void *context, Plan *plan)
{
    Placer *placer = context;
    placer->plan = (chunksim_plan){.plan = plan};
    placer->allocator->choose_nodes(placer->self, &placer->view, &placer->plan);
}

static void choose_gpus(void *context, Pick *pick)
{
    Placer *placer = context;
    placer->pick = (chunksim_pick){pick};
    placer->allocator->choose_gpus(placer->self, &placer->view, &placer->pick);
}

static void choose_nodes_watched(void *context, Plan *plan)
{
    Placer *placer = context;
    watch(placer, true, placer->view.job);
    choose_nodes(placer, plan);
    watch(placer, false, NULL);
}

static void choose_gpus_watched(void *context, Pick *pick)
{
    Placer *placer = context;
    watch(placer, true, placer->view.job);
    choose_gpus(placer, pick);
    watch(placer, false, NULL);
}

static void show_present(Replay *replay)
{
    replay->placer.view =
        (chunksim_view){.replay = replay, .state = &replay->state, .now = replay->now};
}

/* A plug-in may look at anything, so only a built-in allocator can be known to be nearsighted. */
static bool is_built_in(const chunksim_allocator *allocator)
{
    size_t i = 0;
    while (chunksim_built_in_allocator(i) && chunksim_built_in_allocator(i) != allocator)
        i++;
    return chunksim_built_in_allocator(i) != NULL;
}

bool placer_start(Replay *replay)
{
    const AllocatorChoice *choice = replay->setup.allocator;
    Placer *placer = &replay->placer;
    bool is_watched = choice->library && choice->terms.watcher;
    *placer = (Placer){
        .allocator = choice->allocator,
        .self = arena_alloc(replay->arena, 1, choice->allocator->self_size),
        .watched_on = is_watched ? &choice->terms : NULL,
        .is_aligned = !(choice->allocator->traits & CHUNKSIM_UNALIGNED),
        .is_complete = choice->allocator->traits & CHUNKSIM_COMPLETE,
        .is_impartial = choice->allocator->traits & CHUNKSIM_IMPARTIAL,
        .is_nearsighted = is_built_in(choice->allocator) && !choice->allocator->job_started,
        .chooser = {.context = placer,
                    .choose_nodes = is_watched ? choose_nodes_watched : choose_nodes,
                    .choose_gpus = is_watched ? choose_gpus_watched : choose_gpus,
                    .keeps_rules = is_built_in(choice->allocator),
                    .picks_shared = choice->allocator->traits & CHUNKSIM_PICKS_SHARED,
                    .knows_topology = choice->allocator->traits & CHUNKSIM_KNOWS_TOPOLOGY},
        .is_parameter_read = ARENA_NEW(replay->arena, bool, choice->parameters.count),
    };
    if (!placer->self || !placer->is_parameter_read ||
        !search_init(&placer->search, replay->cluster, replay->arena))
        return false;

    placer->has_started = true;
    show_present(replay);
    watch(placer, true, NULL);
    if (placer->allocator->start)
        placer->allocator->start(placer->self, &placer->view);
    watch(placer, false, NULL);
    for (size_t i = 0; !replay->has_failed && i < choice->parameters.count; i++)
        if (!placer->is_parameter_read[i])
            return FAIL(replay->error, choice->place, "allocator '%s' has no parameter '%s'",
                        placer->allocator->name, choice->parameters.items[i].key);
    return !replay->has_failed;
}

void placer_stop(Placer *placer)
{
    if (placer->has_started && placer->allocator->stop) {
        watch(placer, true, NULL);
        placer->allocator->stop(placer->self);
        watch(placer, false, NULL);
    }
    placer->has_started = false;
}

Attempt placer_attempt(const Placer *placer, const Entry *entry, const State *state,
                       const Word *barred)
{
    return (Attempt){.state = state,
                     .shape = entry->lane->shape,
                     .memory = entry->memory,
                     .barred = barred,
                     .is_aligned = placer->is_aligned};
}

static bool report_breach(Replay *replay, const Job *job, Breach breach)
{
    Placer *placer = &replay->placer;
    if (replay->has_failed)
        return false;
    placer->breach = breach;
    placer->breaching_job = job;
    replay->has_failed = true;
    return FAIL_AS(replay->error, FAULT_ALLOCATOR, NOWHERE,
                   "allocator '%s' broke the rule '%s' with job '%s' at %.15g s: %s",
                   placer->allocator->name, breach.rule, job->spec.name, time_seconds(replay->now),
                   breach.detail);
}

static bool is_found(Replay *replay, const Job *job, Fit fit)
{
    if (UNLIKELY(fit == FIT_BREACH))
        return report_breach(replay, job, replay->placer.search.plan.breach);
    return replay_require(replay, fit != FIT_NO_MEMORY) && fit == FIT_FOUND;
}

static bool find_nodes(Replay *replay, const Entry *entry, const Attempt *attempt, Time at,
                       bool is_trial)
{
    Placer *placer = &replay->placer;
    Job *job = entry->job;
    job->time_limit = entry->limit;
    placement_empty(&job->placement);
    placer->view = (chunksim_view){replay, attempt->state, at, is_trial, job, attempt};
    return is_found(replay, job, search_nodes(&placer->search, attempt, &placer->chooser));
}

bool placer_propose(Replay *replay, Entry *entry, const Word *barred)
{
    Placer *placer = &replay->placer;
    Job *job = entry->job;
    Attempt attempt = placer_attempt(placer, entry, &replay->state, barred);
    bool is_placed = find_nodes(replay, entry, &attempt, replay->now, false) &&
                     is_found(replay, job,
                              search_place(&placer->search, &placer->chooser, &replay->jobs.stores,
                                           &job->placement));
    job_show_first_limit(job);
    if (!is_placed)
        return false;
    Breach breach = check_placement(&attempt, &job->placement);
    return LIKELY(!breach.rule) || report_breach(replay, job, breach);
}

bool placer_offer(Replay *replay, Entry *entry, const Word *hidden)
{
    const Shape *shape = entry->lane->shape;
    return reservations_allow_start(replay, shape, replay->now) &&
           placer_propose(replay, entry,
                          reservations_barring(replay, shape, replay->now, entry->limit, hidden));
}

bool placer_try(Replay *replay, const Entry *entry, const Attempt *attempt, Time at)
{
    bool fits = find_nodes(replay, entry, attempt, at, true);
    job_show_first_limit(entry->job);
    return fits;
}

const Job *placer_find_refused(Replay *replay)
{
    pass_rewind(&replay->waiting);
    const Entry *first = replay->waiting.lines.count == 1 ? pass_peek(&replay->waiting) : NULL;
    if (!first || !reservations_allow_start(replay, first->lane->shape, replay->now))
        return NULL;
    const Word *barred =
        reservations_barring(replay, first->lane->shape, replay->now, first->limit, NULL);
    Attempt attempt = placer_attempt(&replay->placer, first, &replay->state, barred);
    return search_nodes(&replay->placer.search, &attempt, &FIRST_CHOOSER) == FIT_FOUND ? first->job
                                                                                       : NULL;
}

void placer_notify(Replay *replay,
                   void (*hook)(void *, const chunksim_view *, const chunksim_job *),
                   const Job *job)
{
    if (LIKELY(!hook))
        return;
    show_present(replay);
    watch(&replay->placer, true, job);
    hook(replay->placer.self, &replay->placer.view, job);
    watch(&replay->placer, false, NULL);
}
