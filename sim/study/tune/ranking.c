#include "sim/study/tune/ranking.h"

#include "sim/metrics/figures.h"
#include "sim/study/parallel.h"
#include "sim/study/run.h"

/* For one number of devices. With more, only the full lists are tried. */
enum { MOST_LISTS = 32 };

typedef struct Contest Contest;

/* One candidate's replay, which only its own thread touches until it is collected. */
typedef struct {
    Contest *contest;
    Candidate candidate;
    int64_t submitted;
    Arena arena;
    Strings notes;
    Error error;
    bool is_done;
} Heat;

struct Contest {
    Ranking *ranking;
    Loader *loader;
    const chunksim_setup *setup;
    const ScenarioInputs *inputs;
    VECTOR(Heat) heats;           /* the first has no chunks, and ends before the others begin */
    VECTOR(Time) unchunked_waits; /* by job id; NEVER for a job that did not start */
};

static bool record_unchunked_wait(Contest *contest, uint64_t id, Time wait)
{
    while (contest->unchunked_waits.count <= id)
        if (!VECTOR_PUSH(contest->loader->arena, &contest->unchunked_waits, NEVER))
            return false;
    contest->unchunked_waits.items[id] = wait;
    return true;
}

/* The means hold sums of milliseconds until the replay is over. */
static void add_wait(void *self, Replay *replay, Job *job)
{
    Heat *heat = self;
    Contest *contest = heat->contest;
    if (!job_has_started(job))
        return;
    Time wait = job->start - job->spec.submit;
    if (heat == contest->heats.items)
        replay_require(replay, record_unchunked_wait(contest, job->id, wait));
    if (job->id >= contest->unchunked_waits.count ||
        contest->unchunked_waits.items[job->id] == NEVER)
        return;
    heat->candidate.compared++;
    heat->candidate.mean_wait += (double)wait;
    heat->candidate.mean_wait_unchunked += (double)contest->unchunked_waits.items[job->id];
}

static const Observer WAIT_OBSERVER = {.at = {[JOB_RETIRED] = add_wait}};

static bool keep_notes(Heat *heat, const Notes *notes)
{
    for (uint32_t i = 0; i < interner_count(&notes->messages); i++) {
        const char *note = arena_strdup(&heat->arena, interner_string(&notes->messages, i));
        if (!note || !VECTOR_PUSH(&heat->arena, &heat->notes, note))
            return false;
    }
    return true;
}

static bool replay_heat(Heat *heat, const Scenario *scenario)
{
    const chunksim_setup *setup = heat->contest->setup;
    Candidate *candidate = &heat->candidate;
    Run run;
    RunOptions options = {.progress = setup->progress,
                          .progress_context = setup->progress_context,
                          .observers = &(BoundObserver){&WAIT_OBSERVER, heat},
                          .observer_count = 1};
    bool ok = run_scenario(&run, scenario, &options, &heat->error) &&
              keep_notes(heat, &scenario->notes) && keep_notes(heat, &run.notes);
    if (ok) {
        heat->submitted = (int64_t)figure_number(run.report, "jobs.submitted");
        candidate->rejected = (int64_t)figure_number(run.report, "jobs.rejected");
        candidate->never_started = (int64_t)figure_number(run.report, "jobs.never_started");
        double divisor = (double)max_i64(candidate->compared, 1) * SECOND;
        candidate->mean_wait /= divisor;
        candidate->mean_wait_unchunked /= divisor;
    }
    run_free(&run);
    return ok;
}

static void run_heat(Heat *heat)
{
    /* Notes name the setting by its flag, so here they say which list they are about. */
    static const char PREFIX[] = "with sizes ";
    Text text = {0};
    text_printf(&text, "%s[", PREFIX);
    numbers_describe(&heat->candidate.sizes, ",", &text);
    text_add(&text, "]");
    const char *flag = text_keep(&text, &heat->arena);
    ScenarioInputs inputs = *heat->contest->inputs;
    if (!flag || !inputs_add_override(
                     &inputs, &heat->arena,
                     (Override){flag, "scheduler.chunk_sizes", flag + sizeof PREFIX - 1, false}))
        return;
    Scenario scenario;
    heat->is_done = scenario_load(&scenario, &inputs, &heat->error) && replay_heat(heat, &scenario);
    scenario_free(&scenario);
}

static bool is_better(const Candidate *a, const Candidate *b)
{
    int order = compare_i64(a->rejected + a->never_started, b->rejected + b->never_started);
    return order != 0
               ? order < 0
               : a->mean_wait - a->mean_wait_unchunked < b->mean_wait - b->mean_wait_unchunked;
}

static bool collect_heat(const Heat *heat)
{
    Loader *loader = heat->contest->loader;
    Ranking *ranking = heat->contest->ranking;
    if (!heat->is_done) {
        *loader->error = heat->error;
        return false;
    }
    for (size_t i = 0; i < heat->notes.count; i++)
        if (!NOTE(loader, NOWHERE, "%s", heat->notes.items[i]))
            return false;
    if (!VECTOR_PUSH(loader->arena, &ranking->candidates, heat->candidate))
        return false;
    Candidate *slot = &ranking->candidates.items[ranking->candidates.count - 1];
    for (; slot > ranking->candidates.items && is_better(&heat->candidate, slot - 1); slot--)
        *slot = slot[-1];
    *slot = heat->candidate;
    ranking->submitted = max_i64(ranking->submitted, heat->submitted);
    return true;
}

static void run_chunked(void *context, size_t task)
{
    run_heat(&((Contest *)context)->heats.items[task + 1]);
}

static bool collect_chunked(void *context, size_t task)
{
    return collect_heat(&((Contest *)context)->heats.items[task + 1]);
}

static bool add_heat(Contest *contest, Numbers sizes)
{
    return VECTOR_PUSH(contest->loader->arena, &contest->heats,
                       (Heat){.contest = contest, .candidate.sizes = sizes, .error = ERROR_INIT});
}

/* A list serves every GPU type at once, so those for 8 devices stand for those for 4 too. */
static bool is_covered(const Proposals *proposals, size_t index)
{
    uint32_t count = proposals->items[index].table.matrix.count;
    for (size_t i = 0; i < proposals->count; i++) {
        uint32_t other = proposals->items[i].table.matrix.count;
        if (other % count == 0 && (other > count || i < index))
            return true;
    }
    return false;
}

static bool add_heats_for(Contest *contest, uint32_t devices)
{
    Loader *loader = contest->loader;
    SizeLists lists = {0};
    bool ok = size_lists_add(&lists, loader->arena, devices, false);
    if (ok && lists.count > MOST_LISTS) {
        ok = NOTE(loader, NOWHERE,
                  "%u GPUs allow %zu lists of sizes; only those to which no size can be added are "
                  "replayed",
                  devices, lists.count);
        lists.count = 0;
        ok = ok && size_lists_add(&lists, loader->arena, devices, true);
    }
    for (size_t i = 0; ok && i < lists.count; i++)
        ok = add_heat(contest, lists.items[i]);
    return ok;
}

bool ranking_make(Ranking *ranking, Loader *loader, const chunksim_setup *setup,
                  const ScenarioInputs *inputs, const Proposals *proposals)
{
    Contest contest = {.ranking = ranking, .loader = loader, .setup = setup, .inputs = inputs};
    bool ok = add_heat(&contest, (Numbers){0});
    for (size_t i = 0; ok && i < proposals->count; i++)
        ok = is_covered(proposals, i) ||
             add_heats_for(&contest, proposals->items[i].table.matrix.count);
    if (ok)
        run_heat(contest.heats.items);
    ok = ok && collect_heat(contest.heats.items) &&
         tasks_run(&(Tasks){contest.heats.count - 1, setup->threads, &contest, run_chunked,
                            collect_chunked});
    for (size_t i = 0; i < contest.heats.count; i++)
        arena_free(&contest.heats.items[i].arena);
    return ok;
}
