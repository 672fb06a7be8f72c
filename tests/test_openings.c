/* The search for a blocked job's first start, against a look at every node. */
#include <string.h>

#include "sim/queue/backfill/bookings.h"
#include "tests/support.h"

/* On either side of each size at which a timetable gains a level. */
static const uint32_t NODE_COUNTS[] = {1, 7, 8, 9, 64, 65, 512, 513};
enum { MOST_NODES = 513 };

static void assert_slots_hold_their_earliest(const Timetable *table, const Time *times)
{
    for (size_t slot = 0; slot < table->count; slot++) {
        Time least = slot < table->first_leaf ? NEVER : table->slots[slot];
        for (size_t i = 0; i < TIMETABLE_GROUP && timetable_below(slot) < table->count; i++)
            least = min_i64(least, table->slots[timetable_below(slot) + i]);
        REQUIRE(table->slots[slot] == least);
        REQUIRE(least == NEVER || times[table->nodes[slot]] == least);
    }
}

static Time random_time(Random *random)
{
    const Time kinds[] = {0, NEVER, 2 * ENDLESS};
    uint32_t kind = random_below(random, 8);
    return kind < COUNT_OF(kinds) ? kinds[kind] : random_below(random, 2000);
}

START_TEST(a_timetable_knows_its_earliest_node)
{
    Random random = random_stream((uint64_t)_i, "timetable");
    uint32_t nodes = NODE_COUNTS[_i];
    REQUIRE(nodes > 0 && nodes <= MOST_NODES);
    Time times[MOST_NODES] = {0};
    Arena arena = {0};
    Timetable table;
    ck_assert(timetable_init(&table, &arena, nodes));
    for (uint32_t node = 0; node < nodes; node++)
        times[node] = random_time(&random);
    timetable_fill(&table, times, nodes);
    for (int round = 0; round < 1000; round++) {
        assert_slots_hold_their_earliest(&table, times);
        uint32_t first = timetable_earliest(&table);
        for (uint32_t node = 0; node < nodes; node++)
            REQUIRE(timetable_get(&table, node) == times[node] && times[first] <= times[node]);
        size_t ties = 0;
        for (uint32_t node = 0; node < nodes; node++)
            ties += node != first && times[node] == times[first];
        REQUIRE(times[first] == NEVER || timetable_has_no_tie(&table, first) == (ties == 0));
        uint32_t node = round % 3 == 0 ? random_below(&random, nodes) : first;
        Time time = random_time(&random);
        (time <= times[node] ? timetable_advance : timetable_set)(&table, node, time);
        times[node] = time;
    }
    arena_free(&arena);
}
END_TEST

/* The end of a reservation of the node that a job would meet, or else its start. */
static Time after_a_reservation(const Replay *replay, const Entry *entry, uint32_t node, Time start)
{
    for (size_t i = 0; i < replay->cluster->reservations.count; i++) {
        const Reservation *reservation = &replay->cluster->reservations.items[i];
        if (bits_has(reservation->nodes, node) && start < reservation->end &&
            reservation->start < deadline_of(start, entry->limit))
            return reservation->end;
    }
    return start;
}

static Time start_on(const Agenda *agenda, const Entry *entry, uint32_t node, Time from)
{
    const Replay *replay = agenda->replay;
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, NULL);
    from = max_i64(
        from, agenda_find_room(agenda, attempt.shape, millicpus_needed_on(&attempt, node), node));
    from = max_i64(from, agenda_find_memory(agenda, memory_needed_on(&attempt, node), node));
    for (Time before = -1; from != before && from != NEVER;) {
        before = from;
        from = after_a_reservation(replay, entry, node,
                                   page_find_gap(&agenda->pages[node], from, entry->limit));
    }
    return from;
}

/* The nodes that could start at a time, in those regions that have as many as the job needs. */
static size_t count_usable(const Agenda *agenda, const Entry *entry, Time at)
{
    const Cluster *cluster = agenda->replay->cluster;
    const Shape *shape = entry->lane->shape;
    uint32_t ready[MOST_NODES] = {0};
    for (uint32_t node = 0; node < cluster_node_count(cluster); node++) {
        uint32_t region = shape->regions.is_bound ? region_of(&shape->regions, cluster, node) : 0;
        ready[region] += start_on(agenda, entry, node, at) == at;
    }
    size_t usable = 0;
    for (size_t region = 0; region < MOST_NODES; region++)
        usable += ready[region] >= shape->demand.min_nodes ? ready[region] : 0;
    return usable;
}

/* Tries each time at which some node could start. Sets `*ready` to how many can at the result. */
static Time scan_for_opening(const Agenda *agenda, const Entry *entry, Time last, size_t *ready)
{
    for (Time at = agenda->replay->now; at <= last;) {
        Time next = NEVER;
        *ready = 0;
        for (uint32_t node = 0; node < cluster_node_count(agenda->replay->cluster); node++) {
            Time start = start_on(agenda, entry, node, at);
            *ready += start == at;
            next = start > at ? min_i64(next, start) : next;
        }
        if (*ready >= entry->lane->shape->demand.min_nodes && count_usable(agenda, entry, at) > 0)
            return at;
        at = next;
    }
    return NEVER;
}

enum { FEW_COLUMNS = 48, FEW_REACHING_COLUMNS = 2 };

/* What shows that the cases were of every kind. */
typedef struct {
    int64_t without_opening, without_choice, with_choice, in_a_gap, of_several_nodes;
    int64_t wide_without_choice, wide_with_choice;
    size_t replaced_columns;
    int64_t short_of_columns; /* searches after one for a milestone had been replaced */
} Signs;

/* The hardware here is simple, so the agenda knows just which nodes will have room. */
static void check_listed_nodes(Signs *signs, Bookings *bookings, const Entry *entry, Time start,
                               size_t ready)
{
    const Agenda *agenda = bookings->openings.agenda;
    const NodeList *nodes = openings_list(&bookings->openings);
    if (bookings->openings.regions.count > 0)
        ready = count_usable(agenda, entry, start);
    bool are_few = ready < entry->lane->shape->demand.min_nodes + SURPLUS_NODES;
    REQUIRE(nodes->count == (are_few ? ready : 0));
    for (size_t i = 0; i < nodes->count; i++) {
        uint32_t node = nodes->items[i];
        REQUIRE(start_on(agenda, entry, node, start) == start);
        for (size_t before = 0; before < i; before++)
            REQUIRE(nodes->items[before] != node);
        signs->in_a_gap += start < page_booked_until(&agenda->pages[node]);
    }
    REQUIRE(!are_few || glimpse_fits(&bookings->glimpse, agenda, entry, nodes, start));
}

static void compare_opening(Signs *signs, Bookings *bookings, const Entry *entry)
{
    const Agenda *agenda = bookings->openings.agenda;
    const Shape *shape = entry->lane->shape;
    Time now = agenda->replay->now;
    Opening opening;
    size_t ready = 0;
    REQUIRE(openings_find(&bookings->openings, entry, now, now + HOUR, &opening));
    REQUIRE(opening.start == scan_for_opening(agenda, entry, now + HOUR, &ready));
    ready = opening.start != NEVER ? ready : 0;
    bool has_no_choice = ready == shape->demand.min_nodes;
    REQUIRE(opening.is_sure == (has_no_choice && shape->has_plain_room));
    if (opening.start != NEVER)
        check_listed_nodes(signs, bookings, entry, opening.start, ready);
    const Columns *columns = &bookings->openings.rooms.plain;
    signs->replaced_columns = columns->made - columns->kept.count;
    signs->short_of_columns += bookings->openings.rooms.reaching.made > FEW_REACHING_COLUMNS;
    signs->without_opening += opening.start == NEVER;
    signs->without_choice += has_no_choice;
    signs->with_choice += ready > 0 && !has_no_choice;
    signs->of_several_nodes += has_no_choice && ready > 1;
    if (shape->demand.min_nodes >= FEWEST_FOR_SCAN && ready > 0)
        (*(has_no_choice ? &signs->wide_without_choice : &signs->wide_with_choice))++;
}

/* Lanes that are empty count too, since jobs that share a GPU seldom wait. */
static void check_shared_columns(const Agenda *agenda, const Shape *shape)
{
    const Replay *replay = agenda->replay;
    for (size_t i = 0; i < replay->waiting.lanes.count; i++) {
        const Lane *lane = replay->waiting.lanes.items[i];
        if (!lane || !agenda_finds_same_room(shape, lane->shape))
            continue;
        for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++)
            REQUIRE(agenda_find_room(agenda, shape, MILLI, node) ==
                    agenda_find_room(agenda, lane->shape, MILLI, node));
    }
}

/* A glimpse borrows the state, so it must keep even the summaries true that few replays want. */
static void check_borrowing(Replay *replay)
{
    const Job *job = jobs_next(&replay->jobs, NULL, JOB_RUNNING);
    if (!job)
        return;
    const Share *share = placement_share(&job->placement, 0);
    const Word *idle = state_idle_nodes(&replay->state);
    bool is_alone = state_node(&replay->state, share->node)->jobs == 1;
    state_release_share(&replay->state, &job->placement, share);
    REQUIRE(bits_has(idle, share->node) == is_alone);
    state_take_share(&replay->state, &job->placement, share);
    REQUIRE(!bits_has(idle, share->node));
}

static void compare_openings(void *self, Replay *replay, Job *no_job)
{
    Bookings *bookings = replay->queue_self;
    if (bookings->openings.rooms.plain.made == 0)
        bookings->openings.rooms.plain.most = FEW_COLUMNS;
    if (bookings->openings.rooms.reaching.made == 0)
        bookings->openings.rooms.reaching.most = FEW_REACHING_COLUMNS;
    if (replay->instants % 8 != 0 || !bookings_agenda(bookings, replay))
        return;
    check_borrowing(replay);
    for (size_t i = 0; i < replay->waiting.busy.count; i++) {
        const Lane *lane = replay->waiting.busy.items[i];
        check_shared_columns(bookings->openings.agenda, lane->shape);
        compare_opening(self, bookings, lane->entries.last);
    }
}

static const Observer COMPARER = {.at = {[JOBS_LEFT_WAITING] = compare_openings}};

static const char *const COMPLICATIONS[] = {
    "",
    "memory_per_gpu = [1, 20]",
    "memory_per_gpu = [1, 50]",
    "[[reservations]]\nname = 'late'\nnodes = 'n[1-5]'\nstart = '9h'\nduration = '20m'\n"
    "[[reservations]]\nname = 'early'\nnodes = 'n[1-2]'\nstart = '1h'\nduration = '7h'",
    "[[blocks]]\nname = 'a'\nnodes = 'n[1-2]'\n[[blocks]]\nname = 'b'\nnodes = 'n[3-4]'\n"
    "[[blocks]]\nname = 'c'\nnodes = 'n[5-6]'",
};

START_TEST(openings_equal_scans)
{
    Signs signs = {0};
    for (uint32_t nodes = 6; nodes < 100; nodes *= 4) {
        Text text = {0};
        text_printf(&text,
                    "[[nodes]]\nnames = 'n[1-%u]'\ncpus = 8\nmemory = 200\n"
                    "gpus = [{count = 4, chunk_sizes = [1, 2, 4]}]\n"
                    "[workload.generate]\njobs = 1500\nload = 2\noverestimate = [1, 3]\n"
                    "gpus = {1 = 50, 2 = 25, 4 = 15, 8 = 6, 16 = 4}\n%s\n",
                    nodes, COMPLICATIONS[_i]);
        Trial trial;
        TrialOptions options = {.queue = "backfill", .observer = {&COMPARER, &signs}};
        ck_assert_msg(trial_run(&trial, text_string(&text), &options), "%s", trial.error.text);
        trial_free(&trial);
        ck_assert(text_free(&text));
    }
    ck_assert_int_gt(signs.without_opening, 20);
    ck_assert_int_gt(signs.without_choice, 20);
    ck_assert_int_gt(signs.with_choice, 20);
    ck_assert_int_gt(signs.in_a_gap, 20);
    ck_assert_int_gt(signs.of_several_nodes, 20);
    ck_assert(!strstr(COMPLICATIONS[_i], "reservations") || signs.short_of_columns > 20);
}
END_TEST

/* Jobs that need much of the cluster are searched for in another way. */
START_TEST(openings_of_wide_jobs_equal_scans)
{
    static const char *const TEXT =
        "[[nodes]]\nnames = 'n[1-100]'\ncpus = 8\ngpus = [{count = 2, chunk_sizes = [1, 2]}]\n"
        "[workload.generate]\njobs = 3000\nload = 0.9\noverestimate = [1, 3]\nduration = {min = "
        "60, max = 1800}\n"
        "gpus = {1 = 50, 2 = 25, 16 = 8, 64 = 4, 74 = 3, 180 = 1}\n";
    Signs signs = {0};
    Trial trial;
    TrialOptions options = {.queue = "backfill", .observer = {&COMPARER, &signs}};
    ck_assert_msg(trial_run(&trial, TEXT, &options), "%s", trial.error.text);
    trial_free(&trial);
    ck_assert_int_gt(signs.wide_without_choice, 20);
    ck_assert_int_gt(signs.wide_with_choice, 20);
}
END_TEST

/* Their needs differ in one thing or in several, and are more than there are columns. */
static void describe_odd_jobs(Text *text, uint64_t seed)
{
    static const char *const OPTIONS[] = {"", "--threads-per-core=1", "--exclusive", "-x n[1-4]"};
    Random random = random_stream(seed, "odd jobs");
    text_add(text, "[scheduler]\nqueue = 'backfill'\n");
    if (seed == 3) /* on these, a job that keeps to one thread a core needs twice the CPUs */
        text_add(text, "[[nodes]]\nnames = 't[1-4]'\nsockets = 1\ncores_per_socket = 8\n"
                       "threads_per_core = 2\ngpus = [{count = 4}]\n");
    text_add(text, "[[nodes]]\nnames = 'n[1-12]'\ncpus = 16\n[[nodes.gpus]]\ncount = 4\n");
    text_add(text, seed % 2 == 0 ? "chunk_sizes = [1, 2, 4]\n" : "");
    text_add(text, seed == 2 ? "chunk_order = [0, 2, 1, 3]\n" : "");
    for (uint32_t job = 0; job < 300; job++) {
        uint32_t duration = 1 + random_below(&random, 400);
        uint32_t cpus = random_below(&random, 3) == 0 ? 16 : 1 + random_below(&random, 12);
        uint32_t gpus = 1U << random_below(&random, 3);
        text_printf(text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\ntime_limit = %u\n", job,
                    5 * job, duration, duration + random_below(&random, 400));
        if (job % 3 == 0)
            text_printf(text, "gpus = 1\ngpu_milli = %u\ncpus = %u\n", 200 * gpus, cpus);
        else
            text_printf(text, "sbatch = '-N1 -c%u --gres=gpu:%u %s'\n", cpus, gpus,
                        OPTIONS[random_below(&random, COUNT_OF(OPTIONS))]);
    }
}

static void assert_trying_finds_the_same(Trial *trial)
{
    Run slow;
    trial->scenario.cluster.takes_no_shortcuts = true;
    ck_assert(run_scenario(&slow, &trial->scenario, &(RunOptions){0}, &trial->error));
    ck_assert(json_equal(json_object_get(trial->run.report, "digest"),
                         json_object_get(slow.report, "digest")));
    run_free(&slow);
}

START_TEST(odd_jobs_get_the_openings_that_trying_finds)
{
    Text text = {0};
    describe_odd_jobs(&text, (uint64_t)_i);
    Signs signs = {0};
    Trial trial;
    TrialOptions options = {.observer = {&COMPARER, &signs}};
    ck_assert_msg(trial_run(&trial, text_string(&text), &options), "%s", trial.error.text);
    ck_assert_uint_gt(signs.replaced_columns, 0);
    assert_trying_finds_the_same(&trial);
    trial_free(&trial);
    ck_assert(text_free(&text));
}
END_TEST

/* Goes by what is free on all nodes, with room or without. */
static void fill_by_whole_cluster(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    uint32_t free = 0;
    for (uint32_t node = 0; node < chunksim_node_count(view); node++)
        free += (uint32_t)chunksim_node_free_cpus(view, node);
    for (uint32_t i = 0; i < chunksim_node_count(view) && chunksim_plan_wants_more(plan); i++) {
        uint32_t node = (free + i) % chunksim_node_count(view);
        if (chunksim_plan_accepts(plan, node))
            chunksim_plan_add(plan, node);
    }
}

static void pick_first_chunk(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_first_chunk(pick);
}

START_TEST(an_allocator_from_outside_sees_the_whole_future)
{
    static const chunksim_allocator FARSIGHTED = {.abi = CHUNKSIM_ALLOCATOR_ABI,
                                                  .traits = CHUNKSIM_COMPLETE,
                                                  .name = "farsighted",
                                                  .choose_nodes = fill_by_whole_cluster,
                                                  .choose_gpus = pick_first_chunk};
    static const char TEXT[] = "nodes = [{names = 'n[1-12]', cpus = 8, gpus = [{count = 4}]}]\n"
                               "[workload.generate]\njobs = 600\nload = 2\noverestimate = [1, 3]\n"
                               "gpus = {1 = 50, 2 = 25, 8 = 15, 16 = 10}\n";
    Trial trial;
    TrialOptions options = {.queue = "backfill", .allocator = &FARSIGHTED};
    ck_assert_msg(trial_run(&trial, TEXT, &options), "%s", trial.error.text);
    assert_trying_finds_the_same(&trial);
    trial_free(&trial);
}
END_TEST

void add_opening_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_timetable_knows_its_earliest_node, NODE_COUNTS);
    ADD_TABLE_TEST(tests, openings_equal_scans, COMPLICATIONS);
    tcase_add_test(tests, openings_of_wide_jobs_equal_scans);
    tcase_add_loop_test(tests, odd_jobs_get_the_openings_that_trying_finds, 0, 4);
    tcase_add_test(tests, an_allocator_from_outside_sees_the_whole_future);
}
