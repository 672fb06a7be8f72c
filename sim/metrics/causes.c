/*
 * Why jobs waited. Each line has a clock for each cause, and only the clock for what blocks its
 * first job runs. A job reads the clocks when it joins the queue and when it starts.
 */
#include "model/base/hints.h"
#include "sim/core/job_life.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/inquest.h"
#include "sim/metrics/metric.h"

typedef struct {
    Time clocks[CAUSE_COUNT];
    Cause running;
    Time since;
    uint64_t round;             /* of switching, in which its head was last seen */
    uint64_t head_key, changes; /* when the cause was last worked out */
    Time outdated_at;           /* when a further reservation would keep that head off nodes */
} LineClock;

typedef struct {
    VECTOR(LineClock) lines;
    uint64_t rounds;
    double totals[CAUSE_COUNT];
    Inquest inquest;
} Causes;

static bool start_causes(void *self, Replay *replay)
{
    ((Causes *)self)->inquest.stocktakes.arena = replay->arena;
    return true;
}

APART static bool add_lines(Causes *causes, Replay *replay)
{
    while (causes->lines.count < replay->waiting.lines.count)
        if (!replay_require(replay, VECTOR_PUSH(replay->arena, &causes->lines, (LineClock){0})))
            return false;
    return true;
}

static inline bool cover_lines(Causes *causes, Replay *replay)
{
    return causes->lines.count == replay->waiting.lines.count || add_lines(causes, replay);
}

static void catch_up(LineClock *line, Time now)
{
    line->clocks[line->running] += now - line->since;
    line->since = now;
}

INLINED void read_clocks(Causes *causes, Replay *replay, Job *job, Time sign)
{
    LineClock *line = &causes->lines.items[job->entries.items[0].lane->line->number];
#pragma GCC unroll 4
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        job->waited[cause] += sign * line->clocks[cause];
    job->waited[line->running] += sign * (replay->now - line->since);
}

/* Until a job first joins the queue, or starts without doing so, its conditions hold it. */
static inline void open_account(const Replay *replay, Job *job)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        job->waited[cause] = 0;
    job->waited[CAUSE_DEPENDENCY] = replay->now - job->spec.submit;
    job->has_waited = true;
}

static void begin_waiting(void *self, Replay *replay, Job *job)
{
    if (!job->has_waited)
        open_account(replay, job);
    if (cover_lines(self, replay))
        read_clocks(self, replay, job, -1);
}

static void end_waiting(void *self, Replay *replay, Job *job)
{
    if (job->has_waited)
        read_clocks(self, replay, job, 1);
    else
        open_account(replay, job);
    job->waited[CAUSE_UNAVAILABLE] += job->start - job->placed; /* its nodes boot */
}

/* A run that is lost counts as waiting, for a node that turned out to be unavailable. */
static void write_off_run(void *self, Replay *replay, Job *job)
{
    if (job_requeues(replay, job))
        job->waited[CAUSE_UNAVAILABLE] += replay->now - job->start;
}

static void add_to_totals(void *self, Replay *replay, Job *job)
{
    Causes *causes = self;
    job->has_waited = false;
    if (!job_has_started(job))
        return;
#pragma GCC unroll 4
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        causes->totals[cause] += (double)job->waited[cause];
}

FLATTENED APART static void judge_anew(Causes *causes, Replay *replay, LineClock *line,
                                       const Entry *head)
{
    line->head_key = head->key.minor;
    line->outdated_at = reservations_next_reached(replay, head->limit);
    catch_up(line, replay->now);
    line->running = inquest_find_cause(&causes->inquest, replay, head);
}

/* Most arrivals change nothing for the head. But one may open a second line, which bears on it. */
static inline void switch_clock(Causes *causes, Replay *replay, LineClock *line, const Entry *head)
{
    uint64_t changes = replay_changes(replay) + causes->lines.count;
    if (line->changes == changes && line->head_key == head->key.minor &&
        replay->now < line->outdated_at && !replay->cluster->takes_no_shortcuts)
        return;
    line->changes = changes;
    judge_anew(causes, replay, line, head);
}

APART static void switch_each_clock(Causes *causes, Replay *replay)
{
    const Waiting *waiting = &replay->waiting;
    if (!cover_lines(causes, replay))
        return;
    causes->rounds++;
    for (size_t i = 0, lines_left = causes->lines.count; i < waiting->busy.count && lines_left > 0;
         i++) {
        const Lane *lane = waiting->busy.items[i];
        LineClock *line = &causes->lines.items[lane->line->number];
        if (line->round == causes->rounds)
            continue;
        line->round = causes->rounds;
        lines_left--;
        switch_clock(causes, replay, line, lane_head(lane));
    }
}

static void switch_clocks(void *self, Replay *replay, Job *no_job)
{
    Causes *causes = self;
    if (replay->waiting.lines.count == 1 && causes->lines.count == 1)
        switch_clock(causes, replay, causes->lines.items, lane_head(replay->waiting.busy.items[0]));
    else
        switch_each_clock(causes, replay);
}

static bool report_causes(void *self, Replay *replay, json_t *report)
{
    const Causes *causes = self;
    bool ok = true;
    for (Cause cause = 0; ok && cause < CAUSE_COUNT; cause++)
        ok = figure_put(report, json_amount(causes->totals[cause] / SECOND), "wait.causes.%s",
                        cause_name(cause));
    return ok;
}

const Metric CAUSES_METRIC = {
    .self_size = sizeof(Causes),
    .start = start_causes,
    .observer.at = {[JOB_QUEUED] = begin_waiting,
                    [JOB_STARTING] = end_waiting,
                    [JOB_LOSING_NODE] = write_off_run,
                    [JOB_RETIRED] = add_to_totals,
                    [JOBS_LEFT_WAITING] = switch_clocks},
    .report = report_causes,
};
