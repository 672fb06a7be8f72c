#include "bench/rows.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tests/twins/twins.h"

#define WORKLOAD(name) "bench/workloads/" name ".toml"

static const int64_t MILLION = 1000000;

/* Once memory has run out the rest does no harm, so that only the end needs a check. */
typedef struct {
    Rows *rows;
    const Options *options;
    Arena *arena;
    bool failed;
} Lister;

PRINTF_LIKE(2, 3) static const char *phrase(Lister *lister, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *text = length < 0 ? NULL : ARENA_NEW(lister->arena, char, (size_t)length + 1);
    va_start(values, format);
    lister->failed |= !text || vsnprintf(text, (size_t)length + 1, format, values) != length;
    va_end(values);
    return text ? text : "";
}

static void add(Lister *lister, Row row)
{
    const char *only = lister->options->only;
    if (!only || strstr(row.name, only))
        lister->failed |= !VECTOR_PUSH(lister->arena, lister->rows, row);
}

static int64_t scaled(const Lister *lister, int64_t jobs)
{
    return max_i64(1, llround((double)jobs * lister->options->scale));
}

/* The replay that most rows start from. */
static Work steady(const Lister *lister, int64_t jobs)
{
    return (Work){time_replay, WORKLOAD("steady"), .jobs = scaled(lister, jobs)};
}

static Work with(Work work, const char *name, const char *value)
{
    size_t count = 0;
    while (work.settings[count].name)
        count++;
    work.settings[count] = (Setting){name, value};
    return work;
}

static Work as(Task *task, Work work)
{
    work.task = task;
    return work;
}

static Work on_nodes(Lister *lister, Work work, int nodes)
{
    return with(work, "set", phrase(lister, "nodes.0.names='n[1-%d]'", nodes));
}

static Work from_trace(Lister *lister, Work work, const char *name)
{
    work.trace = phrase(lister, "%s/%s", lister->options->folder, name);
    return work;
}

static void add_chunk_rows(Lister *lister)
{
    static const char *const QUESTIONS[] = {"first", "best", "census"};
    static const char *const AGAINST_LOOP = "the chunk search against a device-by-device loop";
    static const struct {
        const char *folder;
        double free_share;
        uint32_t devices;
        bool is_against_twin;
    } CASES[] = {
        {"", 0.15, 8, false},        {"", 0.15, 64, false},        {"", 0.15, 1024, false},
        {"full/", 0.02, 64, false},  {"full/", 0.02, 1024, false}, {"twin/", 0.15, 64, true},
        {"twin/", 0.15, 1024, true},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        uint32_t devices = CASES[i].devices;
        bool is_twin = CASES[i].is_against_twin;
        ChunkQuestion last = is_twin ? ASK_BEST_FIT : ASK_CENSUS;
        for (ChunkQuestion question = ASK_FIRST_FIT; question <= last; question++) {
            Work search = {time_chunk_search, .devices = devices, .question = question,
                           .free_share = CASES[i].free_share,
                           .jobs = scaled(lister, devices > 64 ? MILLION / 2 : 2 * MILLION)};
            add(lister,
                (Row){
                    phrase(lister, "chunks/%s%s-%u", CASES[i].folder, QUESTIONS[question], devices),
                    is_twin ? "the chunk search against the tests' plain loop" : AGAINST_LOOP,
                    FIGURE_GAIN, devices >= 64 ? 10 : 0, .must_agree = true, .subject = search,
                    .base = as(is_twin ? time_chunk_twin : time_chunk_loop, search)});
        }
    }
}

static void add_event_rows(Lister *lister)
{
    Work replay = steady(lister, MILLION);
    Work bare = replay;
    bare.is_heap_bare = true;
    add(lister, (Row){"events/heap", "a replay against a binary heap, its jobs drawn before",
                      FIGURE_COST, 4, .subject = replay, .base = as(time_events, bare)});
    add(lister,
        (Row){"events/heap-drawing", "a replay against a binary heap, both drawing their jobs",
              FIGURE_COST, 4, .subject = replay, .base = as(time_events_and_drawing, bare)});
    add(lister, (Row){"events/alone", "a replay against the event queue, its jobs drawn before",
                      FIGURE_COST, 4, .subject = replay, .base = as(time_events, replay)});
    add(lister,
        (Row){"events/drawing", "a replay against the event queue, both drawing their jobs",
              FIGURE_COST, 4, .subject = replay, .base = as(time_events_and_drawing, replay)});
}

static void add_allocator_rows(Lister *lister)
{
    const chunksim_allocator *allocator;
    for (size_t i = 0; (allocator = chunksim_built_in_allocator(i)); i++) {
        bool is_slurm = strcmp(allocator->name, "slurm") == 0;
        bool is_base = strcmp(allocator->name, "aligned-best-fit") == 0;
        Work base = steady(lister, is_slurm ? MILLION : MILLION / 20);
        add(lister,
            (Row){phrase(lister, "allocator/%s", allocator->name),
                  is_base ? "against itself, which shows the noise" : "against aligned-best-fit",
                  FIGURE_COST, is_slurm ? 3 : 0,
                  .subject = with(base, "allocator", allocator->name), .base = base});
    }
    Work wired = steady(lister, MILLION / 2);
    wired.scenario = WORKLOAD("sockets");
    add(lister, (Row){"allocator/slurm/sockets",
                      "against aligned-best-fit, with sockets and multi-node jobs", FIGURE_COST, 3,
                      .subject = with(wired, "allocator", "slurm"), .base = wired});
    wired = on_nodes(lister, wired, 25600);
    add(lister, (Row){"allocator/slurm/25600", "the same on 25,600 nodes", FIGURE_COST, 3,
                      .subject = with(wired, "allocator", "slurm"), .base = wired});
    Work indexed = steady(lister, MILLION / 20);
    Work scanning = indexed;
    scanning.allocator = &SCANNING_ALIGNED_BEST_FIT;
    add(lister, (Row){"twin/scanning", "aligned-best-fit against a scan of every node and device",
                      FIGURE_GAIN, .must_agree = true, .subject = indexed, .base = scanning});
}

/* The first is the others' base. */
static const struct {
    const char *name;
    double target;
} QUEUES[] = {{"fifo", 0}, {"greedy", 0}, {"easy", 5}, {"backfill", 10}};

static void add_queue_rows(Lister *lister)
{
    Work base = steady(lister, MILLION);
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++)
        add(lister,
            (Row){phrase(lister, "queue/%s", QUEUES[i].name), "against fifo", FIGURE_COST,
                  QUEUES[i].target, .subject = with(base, "queue", QUEUES[i].name), .base = base});

    /* On so large a cluster hardly a job waits, which leaves a queue little to do. */
    base = steady(lister, MILLION / 50);
    base.scenario = WORKLOAD("bursts");
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++)
        add(lister, (Row){phrase(lister, "queue/bursts/%s", QUEUES[i].name),
                          "against fifo, when most jobs wait", FIGURE_COST,
                          .subject = with(base, "queue", QUEUES[i].name), .base = base});
}

/* The queue never empties there, so backfill plans all the time. */
static void add_overload_rows(Lister *lister)
{
    Work base = with(steady(lister, MILLION / 5), "set", "workload.generate.load=1.5");
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++) {
        Work work = with(base, "queue", QUEUES[i].name);
        add(lister,
            (Row){phrase(lister, "overload/%s", QUEUES[i].name), "against fifo, at 150% load",
                  FIGURE_COST, .subject = work, .base = base});
        add(lister,
            (Row){phrase(lister, "overload/%s/2560", QUEUES[i].name),
                  "against 256 nodes, at 150% load", FIGURE_COST,
                  .subject = on_nodes(lister, work, 2560), .base = on_nodes(lister, work, 256)});
        Work reserved = work;
        reserved.scenario = WORKLOAD("reserved");
        add(lister, (Row){phrase(lister, "overload/%s/reserved", QUEUES[i].name),
                          "against no reservations, at 150% load", FIGURE_COST, .subject = reserved,
                          .base = work});
    }
}

/* A wide job waits even at 85% load, and backfill books each of its nodes. */
static void add_wide_rows(Lister *lister)
{
    Work base = steady(lister, MILLION);
    Work overloaded = with(steady(lister, MILLION / 20), "set", "workload.generate.load=1.5");
    base.scenario = overloaded.scenario = WORKLOAD("wide");
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++) {
        add(lister,
            (Row){phrase(lister, "queue/wide/%s", QUEUES[i].name),
                  "against fifo, with jobs of up to 32 nodes", FIGURE_COST, QUEUES[i].target,
                  .subject = with(base, "queue", QUEUES[i].name), .base = base});
        add(lister,
            (Row){phrase(lister, "overload/wide/%s", QUEUES[i].name), "the same at 150% load",
                  FIGURE_COST, .subject = with(overloaded, "queue", QUEUES[i].name),
                  .base = overloaded});
    }
}

static void add_maintenance_rows(Lister *lister)
{
    for (size_t i = 0; i < COUNT_OF(QUEUES); i++) {
        Work base = with(steady(lister, 300000), "queue", QUEUES[i].name);
        Work draining = base;
        draining.scenario = WORKLOAD("maintenance");
        add(lister, (Row){phrase(lister, "maintenance/%s", QUEUES[i].name),
                          "draining the cluster once, against never", FIGURE_COST,
                          .subject = draining, .base = base});
    }
}

static void add_node_rows(Lister *lister)
{
    Work replay = steady(lister, MILLION);
    Work base = on_nodes(lister, replay, 256);
    add(lister, (Row){"nodes/2560", "against 256 nodes, at the same load", FIGURE_COST,
                      .subject = on_nodes(lister, replay, 2560), .base = base});
    add(lister, (Row){"nodes/25600", "against 256 nodes, at the same load", FIGURE_COST, 3,
                      .subject = on_nodes(lister, replay, 25600), .base = base});
    add(lister, (Row){"nodes/100000", "against 256 nodes, at the same load", FIGURE_COST,
                      .must_run = true, .subject = on_nodes(lister, replay, 100000), .base = base});
}

static Work in_blocks(Lister *lister, Work work, int nodes, Work *writing)
{
    *writing = from_trace(lister, (Work){write_blocks, .nodes = (uint32_t)nodes},
                          phrase(lister, "blocks-%d.toml", nodes));
    return with(work, "cluster", writing->trace);
}

/* The same where the free GPUs do not settle which nodes will do. */
static void add_harder_node_rows(Lister *lister)
{
    static const char *const SCENARIOS[][3] = {
        {"cpus", WORKLOAD("cpu-bound"), "the same, when CPUs run out first"},
        {"memory", WORKLOAD("memory-requests"), "the same, when memory often does"},
        {"failures", WORKLOAD("failures"), "the same, when nodes fail"},
    };
    Work replay = steady(lister, MILLION / 2);
    for (size_t i = 0; i < COUNT_OF(SCENARIOS); i++) {
        replay.scenario = SCENARIOS[i][1];
        add(lister, (Row){phrase(lister, "nodes/25600/%s", SCENARIOS[i][0]), SCENARIOS[i][2],
                          FIGURE_COST, 3, .subject = on_nodes(lister, replay, 25600),
                          .base = on_nodes(lister, replay, 256)});
    }
    replay.scenario = WORKLOAD("sockets");
    for (int is_slurm = 0; is_slurm <= 1; is_slurm++) {
        Row row = {is_slurm ? "nodes/25600/blocks/slurm" : "nodes/25600/blocks",
                   is_slurm ? "the same under slurm" : "the same, with multi-node jobs in blocks",
                   FIGURE_COST, .target = is_slurm ? 0 : 3};
        Work work = is_slurm ? with(replay, "allocator", "slurm") : replay;
        row.subject = in_blocks(lister, work, 25600, &row.traces[0]);
        row.base = in_blocks(lister, work, 256, &row.traces[1]);
        add(lister, row);
    }
}

/* The cluster is small so that the shorter run, too, spends most of its time with a full one. */
static void add_growth_rows(Lister *lister)
{
    static const struct {
        const char *name, *about, *scenario, *load;
        size_t queues_left_out; /* the last ones, which would take minutes */
    } CASES[] = {
        {"85", "at 85% load", WORKLOAD("steady"), "0.85", 0},
        {"150", "at 150% load", WORKLOAD("steady"), "1.5", 0},
        {"distinct-85", "with distinct memory requests", WORKLOAD("memory-requests"), "0.85", 0},
        {"distinct-150", "with those at 150% load", WORKLOAD("memory-requests"), "1.5", 0},
        {"scarce-150", "with those when memory is scarce", WORKLOAD("memory-bound"), "1.5", 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Work few = with(on_nodes(lister, steady(lister, 30000), 128), "set",
                        phrase(lister, "workload.generate.load=%s", CASES[i].load));
        few.scenario = CASES[i].scenario;
        for (size_t queue = 0; queue < COUNT_OF(QUEUES) - CASES[i].queues_left_out; queue++) {
            Work base = with(few, "queue", QUEUES[queue].name);
            Work many = base;
            many.jobs *= 10;
            add(lister, (Row){phrase(lister, "growth/%s/%s", CASES[i].name, QUEUES[queue].name),
                              phrase(lister, "10 times the jobs, %s", CASES[i].about), FIGURE_COST,
                              12, .subject = many, .base = base});
        }
    }
}

/* The generator knows no partitions, so these jobs come from a trace. */
static void add_partition_rows(Lister *lister)
{
    Work few = from_trace(lister, steady(lister, 30000), "few-dealt.csv");
    few.scenario = WORKLOAD("partitions");
    Work many = from_trace(lister, few, "many-dealt.csv");
    many.jobs *= 10;
    for (size_t queue = 0; queue < COUNT_OF(QUEUES); queue++)
        add(lister, (Row){phrase(lister, "growth/partitions-150/%s", QUEUES[queue].name),
                          "10 times the jobs, at 150% load in three nested partitions", FIGURE_COST,
                          12, .subject = with(many, "queue", QUEUES[queue].name),
                          .base = with(few, "queue", QUEUES[queue].name),
                          .traces = {as(write_dealt_trace, many), as(write_dealt_trace, few)}});
}

/* Sites have more kinds of job, and more partitions, than the generator makes. */
static void add_variety_rows(Lister *lister)
{
    Work alike = with(on_nodes(lister, steady(lister, MILLION / 10), 256), "set",
                      "workload.generate.load=1.5");
    Work varied = from_trace(lister, alike, "varied.csv");
    varied.most_cpus_per_gpu = 8;
    Work divided = from_trace(lister, steady(lister, MILLION / 10), "divided.csv");
    divided.scenario = WORKLOAD("divided");
    alike = from_trace(lister, alike, "alike.csv");
    const struct {
        const char *name, *about;
        Work work;
    } cases[] = {{"requests", "120 distinct requests against 4, at 150% load", varied},
                 {"partitions", "16 partitions against one, at 150% load", divided}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t queue = 0; queue < COUNT_OF(QUEUES); queue++)
            add(lister, (Row){phrase(lister, "variety/%s/%s", cases[i].name, QUEUES[queue].name),
                              cases[i].about, FIGURE_COST,
                              .subject = with(cases[i].work, "queue", QUEUES[queue].name),
                              .base = with(alike, "queue", QUEUES[queue].name),
                              .traces = {as(write_dealt_trace, cases[i].work),
                                         as(write_dealt_trace, alike)}});
}

static void add_file_rows(Lister *lister)
{
    static const char *const TRACES[] = {"csv", "csv.gz", "swf", "swf.gz"};
    Work base = steady(lister, MILLION / 4);
    for (size_t i = 0; i < COUNT_OF(TRACES); i++) {
        Work traced = from_trace(lister, base, phrase(lister, "jobs.%s", TRACES[i]));
        add(lister, (Row){phrase(lister, "trace/read-%s", TRACES[i]),
                          "reading alone, against a replay of generated jobs", FIGURE_COST,
                          .subject = as(time_reading, traced), .base = base,
                          .traces = {as(write_trace, traced)}});
    }
    Work traced = from_trace(lister, base, "jobs.csv");
    add(lister, (Row){"trace/replay-csv", "a replay from CSV against the same jobs generated",
                      FIGURE_COST, .must_agree = true, .subject = traced, .base = base,
                      .traces = {as(write_trace, traced)}});
    for (int is_csv = 0; is_csv <= 1; is_csv++) {
        Work recorded = base;
        recorded.records = is_csv ? CHUNKSIM_CSV : CHUNKSIM_JSON;
        add(lister, (Row){is_csv ? "output/csv" : "output/jsonl",
                          "a replay with a record for each job, against one without", FIGURE_COST,
                          .must_agree = true, .subject = recorded, .base = base});
    }
}

static void add_memory_rows(Lister *lister)
{
    Work few = as(weigh_replay, steady(lister, MILLION / 5));
    Work many = few;
    many.jobs *= 10;
    add(lister, (Row){"memory/generated", "peak memory for each further job", FIGURE_GROWTH, 32,
                      .subject = many, .base = few});
    Work few_traced = from_trace(lister, few, "few.csv");
    Work many_traced = from_trace(lister, many, "many.csv");
    add(lister, (Row){"memory/trace", "the same, from a sorted trace", FIGURE_GROWTH, 32,
                      .subject = many_traced, .base = few_traced,
                      .traces = {as(write_trace, many_traced), as(write_trace, few_traced)}});
    few.scenario = many.scenario = WORKLOAD("bursts");
    add(lister, (Row){"memory/waited", "the same, when most jobs have a wait to be kept",
                      FIGURE_GROWTH, 32, .subject = many, .base = few});
    add(lister, (Row){"memory/10M", "peak memory with generated jobs", FIGURE_PEAK, 500,
                      .subject = as(weigh_replay, steady(lister, 10 * MILLION))});
}

static void add_thread_row(Lister *lister)
{
    Work study = with(as(time_comparison, steady(lister, MILLION / 5)), "seeds", "4");
    study = with(study, "allocators", "aligned-first-fit,aligned-best-fit");
    add(lister, (Row){"compare/threads", "8 replays on two threads against one, by the wall clock",
                      FIGURE_GAIN, .must_agree = true, .subject = with(study, "threads", "2"),
                      .base = with(study, "threads", "1")});
}

static void add_plugin_rows(Lister *lister)
{
    Work base = steady(lister, MILLION / 10);
    Work plugin = with(base, "allocator", lister->options->allocator);
    add(lister, (Row){"plugin/replay", "against aligned-best-fit", FIGURE_COST, .subject = plugin,
                      .base = base});
    for (int is_tail = 0; is_tail <= 1; is_tail++) {
        base.percentile = plugin.percentile = is_tail ? 99 : 50;
        add(lister, (Row){is_tail ? "plugin/decision-p99" : "plugin/decision-median",
                          "time for a decision, against aligned-best-fit", FIGURE_COST,
                          .subject = as(time_decisions, plugin), .base = as(time_decisions, base)});
    }
    add(lister,
        (Row){"plugin/clock", "the clock's share of each call; most decisions are two calls",
              FIGURE_TIME, .subject = {.task = time_clock}});
}

/* `words` end with NULL. */
static Work command(Lister *lister, const char *name, const char *const *words)
{
    size_t count = 1;
    while (words[count - 1])
        count++;
    Work work = {time_command, .command = arena_copy(lister->arena, words, count, sizeof *words),
                 .output = phrase(lister, "%s/output", lister->options->folder), .name = name};
    lister->failed |= !work.command;
    return work;
}

static void add_peer_rows(Lister *lister)
{
    const Options *options = lister->options;
    Work generated = from_trace(lister, as(write_trace, steady(lister, 30000)), "peer.swf");
    generated.scenario = WORKLOAD("parallel-jobs");
    const char *trace = options->trace ? options->trace : generated.trace;
    const char *processors = options->processors ? options->processors : "100";
    const char *nodes = phrase(lister, "nodes.0.names='n[1-%s]'", processors);
    const char *records = phrase(lister, "%s/records.csv", options->folder);
    const char *scenario = WORKLOAD("processors");
    const char *queue = options->queue ? options->queue : "easy";
    Work check =
        with(with((Work){time_replay, scenario, .trace = trace}, "set", nodes), "queue", queue);
    Work peer =
        command(lister, "the peer",
                (const char *[]){"sh", "-c", phrase(lister, "exec %s \"$@\"", options->peer),
                                 "peer", trace, processors, queue, NULL});
    for (int has_records = 0; has_records <= 1; has_records++) {
        Work ours = command(lister, options->chunksim,
                            (const char *[]){options->chunksim, "run", scenario, "--set", nodes,
                                             "--trace", trace, "--queue", queue,
                                             has_records ? "--jobs" : NULL, records, NULL});
        add(lister, (Row){has_records ? "peer/records" : "peer/report",
                          has_records ? "the same, with a CSV record written for each job"
                                      : "the whole chunksim process against the peer's",
                          FIGURE_GAIN, has_records ? 0 : 30, .subject = ours, .base = peer,
                          .traces = {options->trace ? (Work){0} : generated}, .check = check});
    }
}

static Work run_by(Lister *lister, const char *program, const char *allocator, const char *queue)
{
    const char *scenario = WORKLOAD("steady");
    const char *jobs =
        phrase(lister, "workload.generate.jobs=%lld", (long long)scaled(lister, MILLION / 2));
    return command(lister, program,
                   (const char *[]){program, "run", scenario, "--set", jobs, "--allocator",
                                    allocator, "--queue", queue, "--json", NULL});
}

static void add_build_rows(Lister *lister, const char *path)
{
    static const struct {
        const char *name, *allocator, *queue;
    } RUNS[] = {{"fifo", "aligned-best-fit", "fifo"},
                {"easy", "aligned-best-fit", "easy"},
                {"slurm", "slurm", "fifo"}};
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < COUNT_OF(RUNS); i++)
        add(lister,
            (Row){phrase(lister, "build/%s/%s", slash ? slash + 1 : path, RUNS[i].name),
                  "the whole process against the usual build's", FIGURE_COST, .must_agree = true,
                  .subject = run_by(lister, path, RUNS[i].allocator, RUNS[i].queue),
                  .base =
                      run_by(lister, lister->options->chunksim, RUNS[i].allocator, RUNS[i].queue)});
}

bool rows_list(Rows *rows, const Options *options, Arena *arena)
{
    Lister lister = {rows, options, arena, false};
    if (options->peer)
        add_peer_rows(&lister);
    if (options->allocator)
        add_plugin_rows(&lister);
    for (size_t i = 0; i < options->builds.count; i++)
        add_build_rows(&lister, options->builds.items[i]);
    if (options->allocator && !options->only)
        return !lister.failed;
    add_chunk_rows(&lister);
    add_event_rows(&lister);
    add_allocator_rows(&lister);
    add_queue_rows(&lister);
    add_overload_rows(&lister);
    add_wide_rows(&lister);
    add_maintenance_rows(&lister);
    add_node_rows(&lister);
    add_harder_node_rows(&lister);
    add_growth_rows(&lister);
    add_partition_rows(&lister);
    add_variety_rows(&lister);
    add_file_rows(&lister);
    add_memory_rows(&lister);
    add_thread_row(&lister);
    return !lister.failed;
}
