/* The short cuts change no result: each scenario runs with and without them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/alloc/slurm/slurm.h"
#include "sim/core/job_life.h"
#include "sim/queue/backfill/turns.h"
#include "sim/queue/queues.h"
#include "tests/support.h"

enum { SEEDS = 30, CHARTED_SEEDS = 100 };

static const Queue *const ALL_QUEUES[] = {&FIFO_QUEUE, &GREEDY_QUEUE, &EASY_QUEUE, &BACKFILL_QUEUE};
static const char *const ALLOCATORS[] = {"first-fit", "aligned-best-fit", "slurm", "lifetime-fit",
                                         "fgd"};
enum { FILLING_ALLOCATORS = 2, NEARSIGHTED_ALLOCATORS = 3 }; /* the first so many of those */

/* What shows that short cuts were taken. */
typedef struct {
    int64_t starts, plain_starts, short_walks, solo_starts, bulk_starts;
    int64_t unrecorded_starts; /* in bulk, while the nodes' records were not kept */
    int64_t charted_claims;    /* summed over the passes */
    int64_t walk_ins;          /* jobs that started without having joined the queue */
    int64_t simple_shares;     /* with GPUs, on nodes small enough for a pattern book too */
    int64_t cpu_forecasts, scoped_forecasts, agendas;
    int64_t early_starts; /* under backfill, before all the jobs ahead had booked */
    int64_t jumps;        /* instants that left bookings made out of turn */
    int64_t plain_jumps;  /* those with one partition */
    int64_t region_lists; /* instants whose last draft chose within the regions that had enough */
    int64_t kept_plans;   /* instants that went on with the bookings of an earlier one... */
    uint64_t edition;     /* ...which had this edition */
    uint64_t searches;    /* that got past the index; bounds and refusals spare some */
    int64_t memory;       /* that jobs were given, which no report shows */
    uint64_t reasons;     /* a hash of why each job waited, after each instant */
    int64_t recalls;      /* instants at which the first lane knew of hopeless requests */
    int64_t far_columns;  /* runs in which backfill had columns for beyond a reservation */
    int64_t headcounts;   /* instants that left one kept for a promise */
    int64_t leaf_rows;    /* of like leaves, that slurm listed as one piece */
    double waited;
} Signs;

static size_t count_jobs_ahead(const Replay *replay, const Job *job)
{
    size_t count = 0;
    for (const Job *other = NULL; (other = jobs_next(&replay->jobs, other, JOB_PENDING));)
        count += other->entries.count > 0 &&
                 key_precedes(other->entries.items[0].key, job->entries.items[0].key);
    return count;
}

/* Only then does the pass in strict order never go past a job, and each job book once. */
static bool is_plain_backfill(const Replay *replay)
{
    return replay->setup.queue == &BACKFILL_QUEUE && replay->waiting.lines.count == 1 &&
           state_is_whole(&replay->state) && replay->reservations.live.count == 0;
}

static void note_waiting(void *self, Replay *replay, Job *no_job)
{
    Signs *signs = self;
    const Turns *turns = replay->queue_self;
    const Bookings *bookings = replay->queue_self;
    bool has_jump = replay->setup.queue == &BACKFILL_QUEUE && bookings->made.count > turns->booked;
    if (replay->setup.queue == &BACKFILL_QUEUE)
        signs->charted_claims += (int64_t)turns->chart.claims.count;
    const Outlook *outlook = replay->queue_self;
    for (size_t i = 0; replay->setup.queue == &EASY_QUEUE && i < outlook->forecasts.count; i++)
        signs->headcounts += headcount_is_kept(&outlook->forecasts.items[i]->headcount);
    signs->jumps += has_jump;
    signs->plain_jumps += has_jump && is_plain_backfill(replay);
    if (!is_plain_backfill(replay) || !bookings->openings.agenda)
        return;
    signs->region_lists +=
        bookings->openings.regions.count > 0 && bookings->openings.listed.count > 0;
    signs->kept_plans +=
        bookings->made.count > 0 && bookings->openings.agenda->edition == signs->edition;
    signs->edition = bookings->openings.agenda->edition;
}

static void note_reasons(void *self, Replay *replay, Job *no_job)
{
    Signs *signs = self;
    uint64_t lasting = 0;
    for (const Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_PENDING));) {
        signs->reasons = hash_mix(signs->reasons, job_reason(replay, job));
        for (size_t i = 0; i < job->entries.count; i++)
            lasting += reason_lasts(job->entries.items[i].reason);
    }
    REQUIRE(lasting == replay->waiting.lasting_reasons);
    signs->recalls += replay->waiting.busy.count > 0 &&
                      replay->waiting.busy.items[0]->hopeless.upsets == replay->upsets;
}

static int64_t count_leaf_rows(const Placer *placer)
{
    const Choice *choice = placer->self;
    int64_t rows = 0;
    for (uint32_t i = 0; strcmp(placer->allocator->name, "slurm") == 0 && i < choice->count; i++)
        rows += choice->pieces[i].followers > 0;
    return rows;
}

static void note_start(void *self, Replay *replay, Job *job)
{
    Signs *signs = self;
    const Bookings *bookings = replay->queue_self;
    signs->starts++;
    signs->early_starts +=
        is_plain_backfill(replay) && bookings->made.count < count_jobs_ahead(replay, job);
    signs->plain_starts += job->shape->is_plain;
    signs->solo_starts += job->shape->is_solo;
    signs->bulk_starts += job->placement.batch_count > 0;
    signs->unrecorded_starts +=
        job->placement.batch_count > 0 && !replay->state.extras->keeps_records;
    signs->walk_ins += replay->waiting.busy.count == 0;
    signs->leaf_rows += count_leaf_rows(&replay->placer);
    signs->short_walks += job->shape->has_short_walk;
    if (job->placement.batch_count > 0)
        return; /* reading its shares would write them, and hide a reader that forgot to */
    FOR_EACH_SHARE (share, &job->placement) {
        signs->simple_shares += state_peek(&replay->state, share->node)->kind != NODE_INTRICATE;
        signs->memory += share->memory;
    }
}

static const Observer WITNESS = {.at = {[JOB_STARTING] = note_start,
                                        [JOBS_LEFT_WAITING] = note_waiting,
                                        [INSTANT_SETTLED] = note_reasons}};

/* The state of a queue that looks ahead begins with its outlook, and backfill's with its turns. */
static void note_end(Signs *signs, const Run *run)
{
    const Replay *replay = &run->replay;
    const Outlook *outlook = replay->queue_self;
    const Bookings *bookings = replay->queue_self;
    const Queue *queue = replay->setup.queue;
    for (size_t i = 0; queue == &EASY_QUEUE && i < outlook->forecasts.count; i++) {
        signs->cpu_forecasts += outlook->forecasts.items[i]->kind == FORECAST_OF_CPUS;
        signs->scoped_forecasts += outlook->forecasts.items[i]->scope != NULL;
    }
    signs->agendas += queue == &BACKFILL_QUEUE && bookings->openings.agenda;
    signs->far_columns += queue == &BACKFILL_QUEUE && bookings->openings.rooms.reaching.made > 0;
    signs->edition = 0;
    signs->searches += replay->placer.search.plan.tries;
    signs->waited += figure_number(run->report, "wait.waited");
}

static void run_or_fail(Run *run, Scenario *scenario, bool takes_shortcuts, Signs *signs)
{
    Error error = ERROR_INIT;
    RunOptions options = {.observers = &(BoundObserver){&WITNESS, signs}, .observer_count = 1};
    scenario->cluster.takes_no_shortcuts = !takes_shortcuts;
    if (!run_scenario(run, scenario, &options, &error))
        ck_abort_msg("seed %d under %s: %s", (int)scenario->seed, scenario->queue->name,
                     error.text);
    note_end(signs, run);
}

/* The key of the first figure that differs, or NULL. Sums in another order may round otherwise. */
static const char *find_difference(const char *key, json_t *a, json_t *b)
{
    if (json_is_number(a) && json_is_number(b)) {
        double value = json_number_value(a);
        return fabs(value - json_number_value(b)) <= 1e-9 * fmax(1, fabs(value)) ? NULL : key;
    }
    if (!json_is_object(a) || json_object_size(a) != json_object_size(b))
        return json_equal(a, b) ? NULL : key;
    const char *difference = NULL;
    for (void *at = json_object_iter(a); at && !difference; at = json_object_iter_next(a, at))
        difference = find_difference(json_object_iter_key(at), json_object_iter_value(at),
                                     json_object_get(b, json_object_iter_key(at)));
    return difference;
}

static void assert_shortcuts_were_taken(const Queue *queue, const Signs *with, const Signs *without)
{
    ck_assert_msg(with->waited * 3 > (double)with->starts, "too few jobs wait to show anything");
    ck_assert_int_gt(with->plain_starts * 2, with->starts);
    ck_assert_int_gt(with->short_walks * 10, with->starts);
    ck_assert_int_gt(with->solo_starts * 20, with->starts);
    ck_assert_int_gt(with->simple_shares * 10, with->starts);
    ck_assert_int_gt(with->walk_ins, SEEDS);
    if (queue != &FIFO_QUEUE)
        ck_assert_uint_lt(with->searches, without->searches);
    if (queue == &EASY_QUEUE)
        ck_assert_int_gt(with->cpu_forecasts, 1);
    if (queue == &BACKFILL_QUEUE) {
        ck_assert_int_gt(with->agendas, SEEDS / 2);
        ck_assert_int_gt(with->kept_plans, SEEDS / 3);
    }
    ck_assert_int_eq(without->plain_starts + without->short_walks + without->simple_shares +
                         without->cpu_forecasts + without->agendas + without->early_starts +
                         without->kept_plans + without->walk_ins + without->solo_starts,
                     0);
}

static void compare_runs(Scenario *scenario, Signs *with, Signs *without)
{
    Run quick;
    Run slow;
    run_or_fail(&quick, scenario, true, with);
    run_or_fail(&slow, scenario, false, without);
    const char *key = find_difference("report", quick.report, slow.report);
    ck_assert_msg(!key, "short cuts change '%s' on seed %d under %s", key, (int)scenario->seed,
                  scenario->queue->name);
    ck_assert_msg(with->reasons == without->reasons,
                  "short cuts change a reason on seed %d under %s", (int)scenario->seed,
                  scenario->queue->name);
    ck_assert_int_eq(with->memory, without->memory);
    run_free(&quick);
    run_free(&slow);
}

/* Takes a text that may be NULL. It must outlive the scenario. */
static void load_or_fail(Scenario *scenario, const char *text, const char *allocator)
{
    Override choice = {"--allocator", "scheduler.allocator", allocator, true};
    ScenarioInputs inputs = {
        .path = "case.toml", .text = text, .overrides = {.items = &choice, .count = 1}};
    Error error = ERROR_INIT;
    ck_assert_msg(text && scenario_load(scenario, &inputs, &error), "%s", error.text);
}

/* Each allocator gets seeds of its own, since most short cuts are the same under all. */
static void compare_seeds(char *(*make)(uint64_t seed), size_t allocator, uint64_t seeds,
                          Signs *with, Signs *without)
{
    for (uint64_t turn = 0; turn < seeds; turn++) {
        Scenario scenario;
        char *text = make(allocator * seeds + turn);
        load_or_fail(&scenario, text, ALLOCATORS[allocator]);
        for (size_t i = 0; i < COUNT_OF(ALL_QUEUES); i++) {
            scenario.queue = ALL_QUEUES[i];
            compare_runs(&scenario, &with[i], &without[i]);
        }
        scenario_free(&scenario);
        free(text);
    }
}

START_TEST(shortcuts_change_no_report)
{
    Signs with[COUNT_OF(ALL_QUEUES)] = {0};
    Signs without[COUNT_OF(ALL_QUEUES)] = {0};
    compare_seeds(plain_scenario, (size_t)_i, SEEDS, with, without);
    for (size_t i = 0; i < COUNT_OF(ALL_QUEUES); i++)
        assert_shortcuts_were_taken(ALL_QUEUES[i], &with[i], &without[i]);
    /* The last queue is backfill. An allocator that learns from starts must see all bookings. */
    int64_t early_starts = with[COUNT_OF(ALL_QUEUES) - 1].early_starts;
    ck_assert(_i < NEARSIGHTED_ALLOCATORS ? early_starts > SEEDS : early_starts == 0);
}
END_TEST

START_TEST(shortcuts_change_no_report_in_nested_partitions)
{
    Signs with[COUNT_OF(ALL_QUEUES)] = {0};
    Signs without[COUNT_OF(ALL_QUEUES)] = {0};
    compare_seeds(nested_scenario, (size_t)_i, SEEDS, with, without);
    int64_t jumps = with[COUNT_OF(ALL_QUEUES) - 1].jumps;
    ck_assert(_i < NEARSIGHTED_ALLOCATORS ? jumps > SEEDS : jumps == 0);
    ck_assert_int_eq(without[COUNT_OF(ALL_QUEUES) - 1].jumps, 0);
}
END_TEST

START_TEST(shortcuts_change_no_report_ahead_of_reservations)
{
    Signs with[COUNT_OF(ALL_QUEUES)] = {0};
    Signs without[COUNT_OF(ALL_QUEUES)] = {0};
    compare_seeds(reserved_scenario, (size_t)_i, SEEDS, with, without);
    for (size_t i = 0; i < COUNT_OF(ALL_QUEUES); i++) {
        ck_assert(ALL_QUEUES[i] == &GREEDY_QUEUE || with[i].recalls > SEEDS);
        ck_assert(ALL_QUEUES[i] != &BACKFILL_QUEUE || with[i].far_columns > SEEDS / 3);
        ck_assert_int_eq(without[i].recalls + without[i].far_columns, 0);
    }
}
END_TEST

static void compare_seeds_under(const Queue *queue, char *(*make)(uint64_t seed), size_t allocator,
                                uint64_t seeds, Signs *with, Signs *without)
{
    for (uint64_t turn = 0; turn < seeds; turn++) {
        Scenario scenario;
        char *text = make(allocator * seeds + turn);
        load_or_fail(&scenario, text, ALLOCATORS[allocator]);
        scenario.queue = queue;
        compare_runs(&scenario, with, without);
        scenario_free(&scenario);
        free(text);
    }
}

/* A wrong jump seldom shows in a report, so backfill gets more seeds. */
START_TEST(booking_out_of_turn_changes_no_report)
{
    Signs with = {0};
    Signs without = {0};
    bool may_jump = _i < NEARSIGHTED_ALLOCATORS;
    uint64_t seeds = may_jump ? 4 * SEEDS : SEEDS / 3;
    compare_seeds_under(&BACKFILL_QUEUE, nested_scenario, (size_t)_i, seeds, &with, &without);
    ck_assert(may_jump ? with.jumps > (int64_t)seeds : with.jumps == 0);
    compare_seeds_under(&BACKFILL_QUEUE, plain_scenario, (size_t)_i, seeds, &with, &without);
    ck_assert(!may_jump || with.plain_jumps > (int64_t)seeds);
    ck_assert_int_eq(without.jumps, 0);
}
END_TEST

START_TEST(drafting_by_region_changes_no_report)
{
    Signs with = {0};
    Signs without = {0};
    uint64_t seeds = 2 * (uint64_t)SEEDS;
    compare_seeds_under(&BACKFILL_QUEUE, regional_scenario, (size_t)_i, seeds, &with, &without);
    ck_assert_int_gt(with.region_lists, SEEDS);
    ck_assert_int_eq(without.region_lists, 0);
}
END_TEST

START_TEST(listing_like_leaves_once_changes_no_report)
{
    enum { SLURM = 2, SWITCHED_SEEDS = 2 * SEEDS };
    Signs with = {0};
    Signs without = {0};
    compare_seeds_under(&GREEDY_QUEUE, switched_scenario, SLURM, SWITCHED_SEEDS, &with, &without);
    ck_assert_int_gt(with.leaf_rows, with.starts);
    ck_assert_int_eq(without.leaf_rows, 0);
}
END_TEST

START_TEST(one_tree_over_all_nodes_rules_out_no_shortcut)
{
    Signs with[COUNT_OF(ALL_QUEUES)] = {0};
    Signs without[COUNT_OF(ALL_QUEUES)] = {0};
    compare_seeds(connected_scenario, (size_t)_i, SEEDS, with, without);
    const Signs *backfill = &with[COUNT_OF(ALL_QUEUES) - 1];
    ck_assert_int_gt(backfill->plain_starts * 4, backfill->starts * 3);
    ck_assert_int_gt(backfill->charted_claims, 0);
}
END_TEST

START_TEST(keeping_promises_to_their_partitions_changes_no_report)
{
    Signs with = {0};
    Signs without = {0};
    bool has_scopes = _i < NEARSIGHTED_ALLOCATORS;
    uint64_t seeds = has_scopes ? 4 * SEEDS : SEEDS / 3;
    compare_seeds_under(&EASY_QUEUE, divided_scenario, (size_t)_i, seeds, &with, &without);
    ck_assert(has_scopes ? with.scoped_forecasts > (int64_t)seeds : with.scoped_forecasts == 0);
    ck_assert_int_eq(without.scoped_forecasts, 0);
}
END_TEST

START_TEST(going_in_bulk_changes_no_report)
{
    Signs with[COUNT_OF(ALL_QUEUES)] = {0};
    Signs without[COUNT_OF(ALL_QUEUES)] = {0};
    compare_seeds(filling_scenario, (size_t)_i, SEEDS / 2, with, without);
    for (size_t i = 0; i < COUNT_OF(ALL_QUEUES); i++) {
        ck_assert_int_gt(with[i].bulk_starts * 3, with[i].starts);
        ck_assert_int_eq(without[i].bulk_starts, 0);
        ck_assert_int_gt(with[i].unrecorded_starts, 0);
    }
}
END_TEST

/* The last is not impartial, so a pass in which it had a choice must not go on. */
static const char *const CHARTING_ALLOCATORS[] = {"aligned-best-fit", "slurm", "random"};

START_TEST(booking_on_a_chart_changes_no_report)
{
    Signs with = {0};
    Signs without = {0};
    for (uint64_t turn = 0; turn < CHARTED_SEEDS; turn++) {
        Scenario scenario;
        char *text = processor_scenario((uint64_t)_i * CHARTED_SEEDS + turn);
        load_or_fail(&scenario, text, CHARTING_ALLOCATORS[_i]);
        scenario.queue = &BACKFILL_QUEUE;
        compare_runs(&scenario, &with, &without);
        scenario_free(&scenario);
        free(text);
    }
    ck_assert_int_gt(with.charted_claims * 2, with.starts);
    ck_assert_int_eq(without.charted_claims, 0);
}
END_TEST

START_TEST(shortcuts_change_no_report_among_oddities)
{
    Signs with[COUNT_OF(ALL_QUEUES)] = {0};
    Signs without[COUNT_OF(ALL_QUEUES)] = {0};
    compare_seeds(odd_scenario, (size_t)_i, 2 * (uint64_t)SEEDS, with, without);
    for (size_t i = 0; i < COUNT_OF(ALL_QUEUES); i++)
        ck_assert_msg(with[i].waited * 3 > (double)with[i].starts, "too few jobs wait");
}
END_TEST

START_TEST(shortcuts_change_no_report_where_jobs_bear_on_more)
{
    Signs with[COUNT_OF(ALL_QUEUES)] = {0};
    Signs without[COUNT_OF(ALL_QUEUES)] = {0};
    compare_seeds(entangled_scenario, (size_t)_i, 3 * (uint64_t)SEEDS, with, without);
    for (size_t i = 0; i < COUNT_OF(ALL_QUEUES); i++) {
        ck_assert_msg(with[i].waited * 3 > (double)with[i].starts, "too few jobs wait");
        ck_assert(ALL_QUEUES[i] != &EASY_QUEUE || with[i].headcounts > SEEDS);
        ck_assert(ALL_QUEUES[i] != &BACKFILL_QUEUE || with[i].jumps > SEEDS);
    }
}
END_TEST

/* It turns down one job in four, and changes its mind as time goes by. */
static void choose_by_whim(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    uint64_t mood = (uint64_t)(chunksim_now(view) / MINUTE);
    if (hash_mix(hash_mix(1, chunksim_job_id(chunksim_current_job(view))), mood) % 4 != 0)
        chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
}

START_TEST(shortcuts_change_no_report_under_an_incomplete_allocator)
{
    static const chunksim_allocator WHIMSICAL = {.abi = CHUNKSIM_ALLOCATOR_ABI,
                                                 .name = "whimsical",
                                                 .choose_nodes = choose_by_whim,
                                                 .choose_gpus = choose_first_chunk};
    Signs with = {0};
    Signs without = {0};
    for (uint64_t seed = 0; seed < 2 * (uint64_t)SEEDS; seed++) {
        Scenario scenario;
        char *text = (seed % 4 == 0 ? plain_scenario : odd_scenario)(seed);
        load_or_fail(&scenario, text, "aligned-first-fit");
        scenario.allocator.allocator = &WHIMSICAL;
        scenario.queue = ALL_QUEUES[_i];
        compare_runs(&scenario, &with, &without);
        scenario_free(&scenario);
        free(text);
    }
    ck_assert_int_gt(with.starts, 100 * (int64_t)SEEDS);
    ck_assert_int_eq(with.walk_ins, without.walk_ins);
}
END_TEST

START_TEST(skipping_jobs_that_would_be_held_back_changes_no_report)
{
    Signs with = {0};
    Signs without = {0};
    compare_seeds_under(&EASY_QUEUE, crowded_scenario, (size_t)_i, 4 * (uint64_t)SEEDS, &with,
                        &without);
    ck_assert_uint_lt(with.searches, without.searches);
    ck_assert_int_gt(with.headcounts * 4, with.starts);
    ck_assert_int_eq(without.headcounts, 0);
}
END_TEST

/* Asks for a place for the last job of each lane, as a queue with no short cuts might. */
static void propose_in_vain(void *self, Replay *replay, Job *no_job)
{
    int64_t *found = self;
    for (size_t i = 0; i < replay->waiting.busy.count; i++)
        *found += placer_propose(replay, replay->waiting.busy.items[i]->entries.last, NULL);
}

/* That is what lets a queue skip proposals. */
START_TEST(a_proposal_that_starts_no_job_changes_no_report)
{
    static const Observer PROPOSER = {.at = {[JOBS_LEFT_WAITING] = propose_in_vain}};
    int64_t found = 0;
    RunOptions options = {.observers = &(BoundObserver){&PROPOSER, &found}, .observer_count = 1};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Scenario scenario;
        char *text = plain_scenario(seed);
        load_or_fail(&scenario, text, ALLOCATORS[_i]);
        Run quiet;
        Run busy;
        Error error = ERROR_INIT;
        run_or_fail(&quiet, &scenario, true, &(Signs){0});
        ck_assert_msg(run_scenario(&busy, &scenario, &options, &error), "%s", error.text);
        const char *key = find_difference("report", quiet.report, busy.report);
        ck_assert_msg(!key, "proposals change '%s' on seed %d", key, (int)seed);
        run_free(&quiet);
        run_free(&busy);
        scenario_free(&scenario);
        free(text);
    }
    ck_assert_int_gt(found, SEEDS);
}
END_TEST

void add_shortcut_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, shortcuts_change_no_report, ALLOCATORS);
    ADD_TABLE_TEST(tests, shortcuts_change_no_report_in_nested_partitions, ALLOCATORS);
    ADD_TABLE_TEST(tests, shortcuts_change_no_report_ahead_of_reservations, ALLOCATORS);
    ADD_TABLE_TEST(tests, booking_out_of_turn_changes_no_report, ALLOCATORS);
    tcase_add_loop_test(tests, drafting_by_region_changes_no_report, 0, NEARSIGHTED_ALLOCATORS);
    tcase_add_loop_test(tests, one_tree_over_all_nodes_rules_out_no_shortcut, 0,
                        NEARSIGHTED_ALLOCATORS);
    tcase_add_test(tests, listing_like_leaves_once_changes_no_report);
    ADD_TABLE_TEST(tests, keeping_promises_to_their_partitions_changes_no_report, ALLOCATORS);
    tcase_add_loop_test(tests, going_in_bulk_changes_no_report, 0, FILLING_ALLOCATORS);
    ADD_TABLE_TEST(tests, booking_on_a_chart_changes_no_report, CHARTING_ALLOCATORS);
    ADD_TABLE_TEST(tests, shortcuts_change_no_report_among_oddities, ALLOCATORS);
    tcase_add_loop_test(tests, shortcuts_change_no_report_where_jobs_bear_on_more, 0,
                        NEARSIGHTED_ALLOCATORS);
    ADD_TABLE_TEST(tests, shortcuts_change_no_report_under_an_incomplete_allocator, ALL_QUEUES);
    ADD_TABLE_TEST(tests, skipping_jobs_that_would_be_held_back_changes_no_report, ALLOCATORS);
    ADD_TABLE_TEST(tests, a_proposal_that_starts_no_job_changes_no_report, ALLOCATORS);
}
