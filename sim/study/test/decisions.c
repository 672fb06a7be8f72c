#include "sim/study/test/decisions.h"

#include <inttypes.h>

#include "sim/metrics/figures.h"
#include "sim/report/model_json.h"
#include "sim/report/text/decision.h"
#include "sim/study/fingerprint.h"

enum { MOST_LISTED_WEIGHT = 2000, GPUS_PER_WEIGHT = 16, FIRST_STRIDE = 16 };

static json_t *decision_json(const Replay *replay, const Job *job)
{
    bool is_rejected = job->state == JOB_REJECTED;
    return json_pack("{sososo}", "at", json_time(replay->now), "job", json_text(job->spec.name),
                     is_rejected ? "rejected" : "placement",
                     is_rejected ? json_text(rule_name(job->rule))
                                 : placement_json(&job->placement, replay->cluster));
}

static json_t *checkpoint_json(const Checkpoint *checkpoint)
{
    return json_pack("{sIsoso}", "decisions", (json_int_t)checkpoint->count, "at",
                     json_time(checkpoint->at), "hash", json_hash(checkpoint->hash));
}

static uint64_t count_at(const json_t *checkpoint)
{
    return (uint64_t)json_integer_value(json_object_get(checkpoint, "decisions"));
}

static uint64_t hash_decision(uint64_t hash, const Replay *replay, const Job *job)
{
    hash = hash_span(hash_mix(hash, (uint64_t)replay->now), span_of(job->spec.name));
    if (job->state == JOB_REJECTED)
        return hash_span(hash, span_of(rule_name(job->rule)));
    for (uint32_t i = 0; i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        hash = hash_mix(hash, (uint64_t)share->node << 32U | share->millicpus);
        FOR_EACH_BIT (gpu, share->gpus, job->placement.gpu_words)
            hash = hash_mix(hash, gpu + 1);
        if (share->gpu_milli > 0)
            hash = hash_mix(hash, share->gpu_milli);
    }
    return hash;
}

/* When the checkpoints fill their array, every other one goes. */
static void keep_checkpoint(Decisions *decisions)
{
    uint64_t unlisted = decisions->now.count - json_array_size(decisions->listed);
    if (unlisted % ((uint64_t)FIRST_STRIDE << decisions->thinnings) != 0)
        return;
    decisions->checkpoints[decisions->checkpoint_count++] = decisions->now;
    if (decisions->checkpoint_count < MOST_CHECKPOINTS)
        return;
    decisions->checkpoint_count /= 2;
    decisions->thinnings++;
    for (size_t i = 0; i < decisions->checkpoint_count; i++)
        decisions->checkpoints[i] = decisions->checkpoints[2 * i + 1];
}

/* A measure of the decision's length in the file. */
static size_t weight_of(const Job *job)
{
    size_t weight = 1;
    for (uint32_t i = 0; job->state != JOB_REJECTED && i < job->placement.count; i++)
        weight += 1 + placement_share(&job->placement, i)->gpu_count / GPUS_PER_WEIGHT;
    return weight;
}

/* The first is listed however wide it is, since it may be all that a scenario is about. */
static bool keep(Decisions *decisions, const Replay *replay, const Job *job)
{
    decisions->listed_weight += weight_of(job);
    if (decisions->listed_weight > MOST_LISTED_WEIGHT && decisions->listed) {
        keep_checkpoint(decisions);
        return true;
    }
    decisions->listed = json_append(decisions->listed ? decisions->listed : json_array(),
                                    decision_json(replay, job));
    return decisions->listed != NULL;
}

/* `job` is the one being decided on, or NULL; without a replay there are no pictures. */
static void diverge(Decisions *decisions, uint64_t index, const Replay *replay, const Job *job)
{
    decisions->has_diverged = true;
    decisions->was = json_array_get(decisions->old_listed, index);
    text_printf(&decisions->heading, "decision %" PRIu64 " is the first that differs\n", index + 1);
    if (replay)
        decision_draw_nodes(&decisions->pictures, replay, job, decisions->was);
}

static void diverge_before_checkpoint(Decisions *decisions)
{
    size_t next = decisions->checkpoints_passed;
    size_t listed = json_array_size(decisions->old_listed);
    const json_t *to = json_array_get(decisions->old_checkpoints, next);
    const json_t *from = next > 0 ? json_array_get(decisions->old_checkpoints, next - 1)
                                  : json_array_get(decisions->old_listed, listed - 1);
    decisions->has_diverged = true;
    text_printf(&decisions->heading,
                "the first difference is among decisions %" PRIu64 " to %" PRIu64
                ", made from %.15g s to %.15g s; the baseline lists only %zu\n"
                "to find the job, compare the files that `run --jobs` writes with each allocator\n",
                (next > 0 ? count_at(from) : listed) + 1, count_at(to), figure_number(from, "at"),
                figure_number(to, "at"), listed);
}

static bool pass_checkpoint(Decisions *decisions, const json_t *old)
{
    json_t *hash = json_hash(decisions->now.hash);
    if (json_equal(hash, json_object_get(old, "hash")))
        decisions->checkpoints_passed++;
    else
        diverge_before_checkpoint(decisions);
    bool ok = hash != NULL;
    json_decref(hash);
    return ok;
}

static bool is_awaited(const Decisions *decisions, const Job *job)
{
    const char *name = json_string_value(json_object_get(decisions->was, "job"));
    return name && !decisions->instead && span_equals(span_of(job->spec.name), name);
}

static bool compare(Decisions *decisions, const Replay *replay, const Job *job)
{
    if (decisions->has_diverged) {
        if (!is_awaited(decisions, job))
            return true;
        decisions->instead = decision_json(replay, job);
        return decisions->instead != NULL;
    }
    uint64_t index = decisions->now.count - 1;
    const json_t *old = json_array_get(decisions->old_listed, index);
    const json_t *next = json_array_get(decisions->old_checkpoints, decisions->checkpoints_passed);
    if (!old && next)
        return count_at(next) != decisions->now.count || pass_checkpoint(decisions, next);
    json_t *made = decision_json(replay, job);
    if (!made)
        return false;
    if (!json_equal(made, old)) {
        diverge(decisions, index, replay, job);
        decisions->instead = json_incref(made);
    }
    json_decref(made);
    return true;
}

static void decide(void *self, Replay *replay, Job *job)
{
    Decisions *decisions = self;
    decisions->now = (Checkpoint){decisions->now.count + 1, replay->now,
                                  hash_decision(decisions->now.hash, replay, job)};
    replay_require(replay, decisions->old_listed ? compare(decisions, replay, job)
                                                 : keep(decisions, replay, job));
}

static void decide_if_rejected(void *self, Replay *replay, Job *job)
{
    if (job->state == JOB_REJECTED)
        decide(self, replay, job);
}

/* A start that does not come is caught at its own time, while the nodes still show why. */
static void notice_omission(void *self, Replay *replay, Job *unused)
{
    Decisions *decisions = self;
    const json_t *due = json_array_get(decisions->old_listed, decisions->now.count);
    if (due && !decisions->has_diverged && figure_number(due, "at") <= time_seconds(replay->now))
        diverge(decisions, decisions->now.count, replay, NULL);
}

const Observer DECISIONS_OBSERVER = {.at = {[JOB_STARTING] = decide,
                                            [JOB_RETIRED] = decide_if_rejected,
                                            [INSTANT_SETTLED] = notice_omission}};

bool decisions_store(const Decisions *decisions, json_t *baseline)
{
    json_t *checkpoints = json_array();
    uint64_t covered = json_array_size(decisions->listed);
    for (size_t i = 0; i < decisions->checkpoint_count; i++) {
        checkpoints = json_append(checkpoints, checkpoint_json(&decisions->checkpoints[i]));
        covered = decisions->checkpoints[i].count;
    }
    if (covered < decisions->now.count)
        checkpoints = json_append(checkpoints, checkpoint_json(&decisions->now));
    bool ok = figure_put(
        baseline, decisions->listed ? json_incref(decisions->listed) : json_array(), "decisions");
    return figure_put(baseline, checkpoints, "checkpoints") && ok;
}

bool decisions_are_sound(const json_t *listed, const json_t *checkpoints)
{
    bool ok = json_is_array(listed) && json_is_array(checkpoints);
    for (size_t i = 0; ok && i < json_array_size(listed); i++)
        ok = decision_is_sound(json_array_get(listed, i));
    uint64_t covered = json_array_size(listed);
    for (size_t i = 0; ok && i < json_array_size(checkpoints); i++) {
        const json_t *checkpoint = json_array_get(checkpoints, i);
        ok = count_at(checkpoint) > covered && count_at(checkpoint) <= INT64_MAX &&
             json_is_number(json_object_get(checkpoint, "at")) &&
             json_is_string(json_object_get(checkpoint, "hash"));
        covered = count_at(checkpoint);
    }
    return ok;
}

bool decisions_compare(Decisions *decisions, Text *out)
{
    if (!decisions->has_diverged && decisions->now.count < json_array_size(decisions->old_listed))
        diverge(decisions, decisions->now.count, NULL, NULL);
    if (!decisions->has_diverged &&
        decisions->checkpoints_passed < json_array_size(decisions->old_checkpoints))
        diverge_before_checkpoint(decisions);
    text_add(out, text_string(&decisions->heading));
    if (decisions->was || decisions->instead)
        decision_describe_change(out, decisions->was, decisions->instead);
    text_add(out, text_string(&decisions->pictures));
    out->failed |= decisions->heading.failed || decisions->pictures.failed;
    return !decisions->has_diverged;
}

void decisions_free(Decisions *decisions)
{
    json_decref(decisions->listed);
    json_decref(decisions->instead);
    text_free(&decisions->heading);
    text_free(&decisions->pictures);
}
