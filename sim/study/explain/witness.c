#include "sim/study/explain/witness.h"

#include <string.h>

#include "model/mend.h"
#include "sim/core/job_admit.h"
#include "sim/core/job_life.h"
#include "sim/metrics/figures.h"
#include "sim/report/model_json.h"
#include "sim/study/explain/refusals.h"
#include "sim/study/explain/scene.h"

enum { MOST_IN_THE_WAY = 10 };

/* A scene takes a look at every node and job. Past so many, a second replay costs less. */
enum { MOST_SCENES = 64 };

static void see_arrival(void *self, Replay *replay, Job *job)
{
    Witness *witness = self;
    size_t length = strlen(witness->name);
    if (!witness->task && strncmp(job->spec.name, witness->name, length) == 0 &&
        job->spec.name[length] == '_')
        replay_require(replay,
                       (witness->task = arena_strdup(replay->arena, job->spec.name)) != NULL);
    if (strcmp(job->spec.name, witness->name) != 0)
        return;
    witness->has_twin = witness->account != NULL;
    if (witness->has_twin)
        return;
    witness->job = job;
    witness->account =
        json_pack("{sisos[]}", "version", 1, "job", json_text(witness->name), "lost_runs");
    replay_require(replay, witness->account != NULL);
}

static bool is_queued(const Job *job)
{
    return job && job->state == JOB_PENDING && job->entries.count > 0;
}

static int64_t count_idle_milli(const Replay *replay, const Shape *shape)
{
    int64_t gpus = 0;
    for (size_t i = 0; i < shape->uses.count; i++)
        gpus += replay->state.pools[shape->uses.items[i].pool]
                    .totals[true]
                    .gpu_milli[shape->uses.items[i].index_domain];
    return gpus;
}

static void time_holds(Witness *witness, const Replay *replay)
{
    witness->held[witness->hold] += replay->now - witness->held_since;
    witness->held_since = replay->now;
    Reason hold = witness->job ? witness->job->hold : REASON_NONE;
    witness->hold = hold == REASON_DEPENDENCY_NEVER_MET ? REASON_DEPENDENCY : hold;
}

/* A run ends with its last start or end, which may be before the job arrived. */
static json_t *held_json(const Witness *witness, Reason hold)
{
    return json_time(max_i64(witness->held[hold], 0));
}

static json_t *holds_json(Witness *witness, const Replay *replay, const Job *job)
{
    static const Conditions NO_CONDITIONS;
    const Conditions *conditions = job->spec.conditions ? job->spec.conditions : &NO_CONDITIONS;
    time_holds(witness, replay);
    return json_pack(
        "{sosos{sososo}}", "begin",
        json_time(conditions->begin > job->spec.submit ? conditions->begin : NEVER), "array_limit",
        conditions->array_limit > 0 ? json_integer(conditions->array_limit) : json_null(), "held",
        "dependency", held_json(witness, REASON_DEPENDENCY), "begin",
        held_json(witness, REASON_BEGIN_TIME), "array_limit",
        held_json(witness, REASON_ARRAY_LIMIT));
}

/* The moment that says most is the one with the most GPUs free that the job could not use. */
static void look_around(void *self, Replay *replay, Job *no_job)
{
    Witness *witness = self;
    time_holds(witness, replay);
    if (!is_queued(witness->job))
        return;
    int64_t idle_milli = count_idle_milli(replay, witness->job->shape);
    if (witness->looks_again ? replay->now != witness->looked_at
                             : witness->looks > 0 && idle_milli <= witness->idle_milli)
        return;
    witness->looked_at = replay->now;
    witness->idle_milli = idle_milli;
    if (++witness->looks <= MOST_SCENES)
        replay_require(replay,
                       figure_put(witness->account, scene_json(replay, witness->job), "scene"));
}

bool witness_missed_scene(const Witness *witness)
{
    return witness->looks > MOST_SCENES;
}

static void see_departure(void *self, Replay *replay, Job *job)
{
    Witness *witness = self;
    if (witness->looks == 0 || !is_queued(witness->job) || job == witness->job)
        return;
    Departure departure = {arena_strdup(replay->arena, job->spec.name), replay->now, {0}};
    bool ok = departure.name != NULL;
    for (uint32_t i = 0; ok && i < job->placement.count; i++)
        ok =
            VECTOR_PUSH(replay->arena, &departure.nodes, placement_share(&job->placement, i)->node);
    replay_require(replay, ok && VECTOR_PUSH(replay->arena, &witness->departures, departure));
}

static void see_loss(void *self, Replay *replay, Job *job)
{
    Witness *witness = self;
    if (job != witness->job)
        return;
    const char *node = replay->cluster->nodes.items[nodes_first_down(replay, job)].name;
    json_t *run = json_pack("{sososo}", "start", json_time(job_shown_start(job)), "end",
                            json_time(replay->now), "node", json_text(node));
    replay_require(replay,
                   json_array_append_new(json_object_get(witness->account, "lost_runs"), run) == 0);
}

static json_t *append_blocker(json_t *blockers, const char *name, Time end, const char *node)
{
    return json_append(blockers, json_pack("{sososo}", "job", json_text(name), "node",
                                           json_text(node), "end", json_time(end)));
}

/* Those that left the nodes which the job then got, the last first. */
static json_t *departed_blockers(const Witness *witness, Replay *replay, const Job *job)
{
    json_t *blockers = json_array();
    bits_clear(replay->scratch_nodes, replay->cluster->node_words);
    placement_mark_nodes(&job->placement, replay->scratch_nodes);
    for (size_t i = witness->departures.count;
         i-- > 0 && json_array_size(blockers) < MOST_IN_THE_WAY;) {
        const Departure *departure = &witness->departures.items[i];
        size_t shared = 0;
        while (shared < departure->nodes.count &&
               !bits_has(replay->scratch_nodes, departure->nodes.items[shared]))
            shared++;
        if (shared < departure->nodes.count)
            blockers =
                append_blocker(blockers, departure->name, departure->end,
                               replay->cluster->nodes.items[departure->nodes.items[shared]].name);
    }
    return blockers;
}

/* Those that still run on nodes which the job may use. */
static json_t *running_blockers(const Replay *replay, const Job *job)
{
    json_t *blockers = json_array();
    for (const Job *other = NULL; json_array_size(blockers) < MOST_IN_THE_WAY &&
                                  (other = jobs_next(&replay->jobs, other, JOB_RUNNING));) {
        uint32_t share = 0;
        while (share < other->placement.count &&
               !bits_has(job->shape->eligible, placement_share(&other->placement, share)->node))
            share++;
        if (share < other->placement.count)
            blockers = append_blocker(
                blockers, other->spec.name, NEVER,
                replay->cluster->nodes.items[placement_share(&other->placement, share)->node].name);
    }
    return blockers;
}

static bool record_start(Witness *witness, Replay *replay, const Job *job)
{
    bool ok = figure_put(witness->account, placement_json(&job->placement, replay->cluster),
                         "placement") &&
              figure_put(witness->account, departed_blockers(witness, replay, job), "in_the_way") &&
              (job->asked_gpus == 0 ||
               figure_put(witness->account, json_integer(job->asked_gpus), "rounded_up_from"));
    for (Cause cause = 0; ok && cause < CAUSE_COUNT; cause++)
        ok = figure_put(witness->account, json_time(job->waited[cause]), "wait_causes.%s",
                        cause_name(cause));
    return ok;
}

/* At once, since nodes may register anew and change what is admitted. */
static bool record_rejection(Witness *witness, Replay *replay, const Job *job)
{
    Rejection rejection = {&replay->admission, &replay->pinned_requests, job->shape,
                           job_judged_amounts(job), job->rule};
    Text mend = {0};
    bool ok = figure_put(witness->account, json_string(rule_meaning(job->rule)), "meaning") &&
              figure_put(witness->account, refusals_json(&rejection), "nodes") &&
              figure_put(witness->account, json_text(refusals_obstacle(&rejection)), "obstacle") &&
              mend_describe(&rejection, &mend) &&
              figure_put(witness->account, json_text(mend.length > 0 ? text_string(&mend) : NULL),
                         "mend");
    return text_free(&mend) && ok;
}

/* Watched jobs are never recycled, so those that it depends on can still be named. */
static json_t *dependencies_json(const Replay *replay, const Conditions *conditions)
{
    json_t *names = json_array();
    for (size_t i = 0; conditions && i < conditions->dependencies.count; i++) {
        const Dependency *dependency = &conditions->dependencies.items[i];
        const Job *other = replay->watched[dependency->watch];
        if (other && dependency->kind != CANCEL_AFTER_END)
            names = json_append(names, json_text(other->spec.name));
    }
    return names;
}

static void see_retirement(void *self, Replay *replay, Job *job)
{
    Witness *witness = self;
    if (job != witness->job)
        return;
    witness->job = NULL;
    bool ok = json_object_update_new(
                  witness->account,
                  json_pack("{sssososososososo}", "state", job_state_name(job_shown_state(job)),
                            "allocator", json_text(replay->placer.allocator->name),
                            "allocator_rule", json_text(replay->placer.allocator->summary), "rule",
                            json_text(rule_name(job->rule)), "reason",
                            json_text(reason_name(job_reason(replay, job))), "submit",
                            json_time(job->spec.submit), "start", json_time(job_shown_start(job)),
                            "end", json_time(job->end))) == 0;
    ok = ok && figure_put(witness->account, dependencies_json(replay, job->spec.conditions),
                          "depends_on");
    ok = ok && json_object_update_new(witness->account, holds_json(witness, replay, job)) == 0;
    if (job->state == JOB_REJECTED)
        ok = ok && record_rejection(witness, replay, job);
    else if (job_has_started(job))
        ok = ok && record_start(witness, replay, job);
    else if (witness->looks > 0)
        ok = ok && figure_put(witness->account, running_blockers(replay, job), "in_the_way");
    replay_require(replay, ok);
}

const Observer WITNESS_OBSERVER = {.at = {[JOB_ARRIVED] = see_arrival,
                                          [JOB_STOPPING] = see_departure,
                                          [JOB_LOSING_NODE] = see_loss,
                                          [JOB_RETIRED] = see_retirement,
                                          [INSTANT_SETTLED] = look_around}};

bool witness_finish(Witness *witness, Replay *replay)
{
    if (!witness->account && witness->task)
        return FAIL(replay->error, (Place){"--job", 0},
                    "'%.200s' is an array; name one of its tasks, such as '%.200s'", witness->name,
                    witness->task);
    if (!witness->account)
        return FAIL(replay->error, (Place){"--job", 0},
                    "no job named '%.200s' arrives in this run, which leaves out steps and a "
                    "trace's skipped rows; 'run --jobs FILE' lists the names",
                    witness->name);
    return !witness->has_twin ||
           NOTE(replay, NOWHERE, "several jobs have this name; the first is explained");
}
