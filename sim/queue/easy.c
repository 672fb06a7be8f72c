/*
 * EASY backfilling. The first blocked job of each line is promised a start time, worked out from
 * the running jobs' limits, and a later job may start if it delays no promise.
 */
#include "sim/queue/easy_counting.h"
#include "sim/queue/easy_delays.h"
#include "sim/queue/hopeless.h"
#include "sim/queue/queues.h"

typedef struct {
    Promises promises; /* first, for the hooks of its outlook */
    /* Since the last whole pass began. */
    bool has_held_back; /* a job, for where it would be placed... */
    bool has_doubts;    /* ...and a later start may have changed where that is */
    /* Since then, or since the last start. */
    uint64_t held_back; /* jobs */
    uint64_t next_leap; /* the count of those from which on to try one */
    Counting counting;
} Easy;

static bool would_delay(Easy *easy, Replay *replay, Promise *promise, const Entry *later)
{
    Outlook *outlook = &easy->promises.outlook;
    return !promise_is_remote(promise, outlook, replay, &later->job->placement) &&
           promise_binds(promise, outlook, replay, later) &&
           promise_is_outlasted(promise, replay->now, later) &&
           !promise_survives(promise, replay, &later->job->placement);
}

/* The promise that the entry's proposed placement would delay, or NULL. */
static const Promise *find_delayed(Easy *easy, Replay *replay, const Entry *entry)
{
    for (size_t i = 0; i < easy->promises.by_line.count; i++) {
        Promise *promise = &easy->promises.by_line.items[i];
        if (!promise_is_given(promise, replay))
            promise->is_worked_out = false; /* this job may take what the promise counted on */
        else if (would_delay(easy, replay, promise, entry))
            return promise;
    }
    return NULL;
}

static void count_afresh(Easy *easy)
{
    enum { FIRST_LEAP = 8 };
    easy->held_back = 0;
    easy->next_leap = FIRST_LEAP;
}

/*
 * Two promises can take turns at holding jobs back, so that neither's rule passes over many. A leap
 * costs as much as several tries, so each that fails puts the next off.
 */
static void consider_leap(Easy *easy, Replay *replay, const Entry *entry)
{
    if (++easy->held_back >= easy->next_leap &&
        !leap_over_held_back(&easy->promises, replay, entry))
        easy->next_leap = 2 * easy->held_back;
}

/* Jobs of its shape that outlast the promise, and ask for enough memory, would delay it too. */
static void skip_delaying(Easy *easy, Replay *replay, Entry *entry, const Promise *promise)
{
    serving_explain(replay, entry, REASON_PRIORITY);
    if (replay->placer.is_complete) {
        entry->lane->filter.long_below =
            least_delaying_memory(&easy->promises, promise, replay, entry);
        entry->lane->filter.short_limit = promise_time_left(promise, replay->now);
        /* The next job that does not fit then replaces this rule, so it must not be left out. */
        if (replay->reservations.has_future)
            entry->lane->filter.below = INT64_MAX;
        consider_leap(easy, replay, entry);
    }
    pass_skip(&replay->waiting, entry);
}

static bool has_promise(const Easy *easy, const Replay *replay, const Line *line)
{
    return promise_is_given(promise_of(&easy->promises, line), replay);
}

/* Moves past a job that was `delayed` by a promise, or did not fit. It may get its line's. */
static void pass_over(Easy *easy, Replay *replay, Entry *entry, const Promise *delayed)
{
    const Line *line = entry->lane->line;
    if (delayed)
        skip_delaying(easy, replay, entry, delayed);
    bool is_first = !has_promise(easy, replay, line) &&
                    serving_diagnose(replay, entry, NULL) == REASON_RESOURCES;
    if (is_first) {
        promise_of(&easy->promises, line)->entry = entry;
        promise_of(&easy->promises, line)->pass = replay->waiting.pass;
        pass_note_blocker(&replay->waiting, entry);
    }
    if (!delayed)
        (has_promise(easy, replay, line) ? serving_skip_unfit : hopeless_skip_alike)(replay, entry);
}

/* Places the job if it may start. If it would fit but for a promise, sets `*delayed` to that. */
INLINED bool may_start(Easy *easy, Replay *replay, Entry *entry, const Promise **delayed)
{
    if (!serving_propose(replay, entry, NULL))
        return false;
    *delayed = find_delayed(easy, replay, entry);
    easy->has_held_back |= *delayed != NULL;
    easy->has_doubts |= easy->has_held_back && !*delayed;
    return !*delayed;
}

static void make_pass(Easy *easy, Replay *replay)
{
    easy->has_held_back = easy->has_doubts = false;
    count_afresh(easy);
    pass_begin(&replay->waiting);
    for (Entry *entry; (entry = serving_next(replay));) {
        if (has_promise(easy, replay, pass_lane(&replay->waiting)->line)
                ? serving_close_if_no_room(replay)
                : hopeless_skip(replay, entry))
            continue;
        const Promise *delayed = NULL;
        if (!may_start(easy, replay, entry, &delayed)) {
            pass_over(easy, replay, entry, delayed);
            continue;
        }
        /* This comes first, or the start would move its lane on by a filter that is about to go. */
        pass_readmit_long_jobs(&replay->waiting, entry->key);
        job_start(replay, entry);
        count_afresh(easy);
    }
    hopeless_end_pass(&replay->waiting);
}

/*
 * False if a whole pass is needed to tell what becomes of the job that has just arrived. With
 * several lines it always is, since time alone can change which promise holds a job back.
 */
static bool judge_newcomer(Easy *easy, Replay *replay)
{
    const Promise *promise = easy->promises.by_line.items;
    if (easy->has_held_back && (easy->has_doubts || !serving_choices_last(replay)))
        return false;
    Entry *newcomer = serving_newcomer_out_of_reach(replay);
    if (!newcomer || replay->waiting.lines.count > 1 || !promise_is_given(promise, replay) ||
        promise->entry != lane_head(replay->waiting.busy.items[0]))
        return false;
    const Promise *delayed = NULL;
    if (!may_start(easy, replay, newcomer, &delayed))
        return true;
    if (easy->has_held_back)
        return false; /* a pass may skip it for being like a job that is held back */
    job_start(replay, newcomer);
    return true;
}

APART static void serve_by_trying(Easy *easy, Replay *replay)
{
    while (easy->promises.by_line.count < replay->waiting.lines.count)
        if (!replay_require(replay,
                            VECTOR_PUSH(replay->arena, &easy->promises.by_line, (Promise){0})))
            return;
    if (!judge_newcomer(easy, replay))
        make_pass(easy, replay);
}

FLATTENED static void serve(void *self, Replay *replay)
{
    Easy *easy = self;
    if (!counting_serve(&easy->counting, &easy->promises.outlook, replay))
        serve_by_trying(easy, replay);
}

FLATTENED static bool lets_pass(void *self, Replay *replay, const Entry *newcomer)
{
    Easy *easy = self;
    return counting_lets_pass(&easy->counting, &easy->promises.outlook, replay, newcomer);
}

const Queue EASY_QUEUE = {
    .name = "easy",
    .self_size = sizeof(Easy),
    .serve = serve,
    .lets_pass = lets_pass,
    .observer = {.at = {[JOB_QUEUED] = hopeless_job_queued,
                        [JOB_STARTING] = outlook_job_starting,
                        [JOB_STOPPING] = outlook_job_stopping},
                 .node_changed = outlook_node_changed},
};
