#include "bench/rows.h"

#include <string.h>

#include "bench/rows_given.h"
#include "tests/twins/twins.h"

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
                           .jobs = lister_scale(lister, devices > 64 ? MILLION / 2 : 2 * MILLION)};
            lister_add(
                lister,
                (Row){lister_phrase(lister, "chunks/%s%s-%u", CASES[i].folder, QUESTIONS[question],
                                    devices),
                      is_twin ? "the chunk search against the tests' plain loop" : AGAINST_LOOP,
                      FIGURE_GAIN, devices >= 64 ? 10 : 0, .must_agree = true, .subject = search,
                      .base = work_as(is_twin ? time_chunk_twin : time_chunk_loop, search)});
        }
    }
}

static void add_event_rows(Lister *lister)
{
    Work replay = work_steady(lister, MILLION);
    Work bare = replay;
    bare.is_heap_bare = true;
    lister_add(lister,
               (Row){"events/heap", "a replay against a binary heap, its jobs drawn before",
                     FIGURE_COST, 4, .subject = replay, .base = work_as(time_events, bare)});
    lister_add(lister, (Row){"events/heap-drawing",
                             "a replay against a binary heap, both drawing their jobs", FIGURE_COST,
                             4, .subject = replay, .base = work_as(time_events_and_drawing, bare)});
    lister_add(lister,
               (Row){"events/alone", "a replay against the event queue, its jobs drawn before",
                     FIGURE_COST, 4, .subject = replay, .base = work_as(time_events, replay)});
    lister_add(lister,
               (Row){"events/drawing", "a replay against the event queue, both drawing their jobs",
                     FIGURE_COST, 4, .subject = replay,
                     .base = work_as(time_events_and_drawing, replay)});
}

static void add_allocator_rows(Lister *lister)
{
    const chunksim_allocator *allocator;
    for (size_t i = 0; (allocator = chunksim_built_in_allocator(i)); i++) {
        bool is_slurm = strcmp(allocator->name, "slurm") == 0;
        bool is_base = strcmp(allocator->name, "aligned-best-fit") == 0;
        Work base = work_steady(lister, is_slurm ? MILLION : MILLION / 20);
        lister_add(
            lister,
            (Row){lister_phrase(lister, "allocator/%s", allocator->name),
                  is_base ? "against itself, which shows the noise" : "against aligned-best-fit",
                  FIGURE_COST, is_slurm ? 3 : 0,
                  .subject = work_with(base, "allocator", allocator->name), .base = base});
    }
    Work wired = work_steady(lister, MILLION / 2);
    wired.scenario = WORKLOAD("sockets");
    lister_add(lister,
               (Row){"allocator/slurm/sockets",
                     "against aligned-best-fit, with sockets and multi-node jobs", FIGURE_COST, 3,
                     .subject = work_with(wired, "allocator", "slurm"), .base = wired});
    wired = work_on_nodes(lister, wired, 25600);
    lister_add(lister, (Row){"allocator/slurm/25600", "the same on 25,600 nodes", FIGURE_COST, 3,
                             .subject = work_with(wired, "allocator", "slurm"), .base = wired});
    Work indexed = work_steady(lister, MILLION / 20);
    Work scanning = indexed;
    scanning.allocator = &SCANNING_ALIGNED_BEST_FIT;
    lister_add(lister,
               (Row){"twin/scanning", "aligned-best-fit against a scan of every node and device",
                     FIGURE_GAIN, .must_agree = true, .subject = indexed, .base = scanning});
}

/* The first is the others' base. */
static const struct {
    const char *name;
    double target;
} QUEUES[] = {{"fifo", 0}, {"greedy", 0}, {"easy", 5}, {"backfill", 10}};

static void add_queue_rows(Lister *lister)
{
    Work base = work_steady(lister, MILLION);
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++)
        lister_add(lister,
                   (Row){lister_phrase(lister, "queue/%s", QUEUES[i].name), "against fifo",
                         FIGURE_COST, QUEUES[i].target,
                         .subject = work_with(base, "queue", QUEUES[i].name), .base = base});

    /* On so large a cluster hardly a job waits, which leaves a queue little to do. */
    base = work_steady(lister, MILLION / 50);
    base.scenario = WORKLOAD("bursts");
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++)
        lister_add(lister,
                   (Row){lister_phrase(lister, "queue/bursts/%s", QUEUES[i].name),
                         "against fifo, when most jobs wait", FIGURE_COST,
                         .subject = work_with(base, "queue", QUEUES[i].name), .base = base});
}

/* The jobs of an SWF trace, on a node for each processor. */
static void add_processor_rows(Lister *lister)
{
    static const struct {
        const char *scenario, *trace;
        int processors;
    } CASES[] = {{WORKLOAD("parallel-jobs"), "parallel.swf", 100},
                 {WORKLOAD("massive-jobs"), "massive.swf", 16384}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Work made = work_from_trace(lister, work_as(write_trace, work_steady(lister, 30000)),
                                    CASES[i].trace);
        made.scenario = CASES[i].scenario;
        Work base =
            work_on_nodes(lister, (Work){time_replay, WORKLOAD("processors"), .trace = made.trace},
                          CASES[i].processors);
        for (size_t queue = 1; queue < COUNT_OF(QUEUES); queue++)
            lister_add(lister,
                       (Row){lister_phrase(lister, "queue/swf/%d/%s", CASES[i].processors,
                                           QUEUES[queue].name),
                             "against fifo, for an SWF trace on so many processors", FIGURE_COST,
                             .subject = work_with(base, "queue", QUEUES[queue].name), .base = base,
                             .traces = {made}});
    }
}

/* The queue never empties there, so backfill plans all the time. */
static void add_overload_rows(Lister *lister)
{
    Work base = work_with(work_steady(lister, MILLION / 5), "set", "workload.generate.load=1.5");
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++) {
        Work work = work_with(base, "queue", QUEUES[i].name);
        lister_add(lister,
                   (Row){lister_phrase(lister, "overload/%s", QUEUES[i].name),
                         "against fifo, at 150% load", FIGURE_COST, .subject = work, .base = base});
        lister_add(lister, (Row){lister_phrase(lister, "overload/%s/2560", QUEUES[i].name),
                                 "against 256 nodes, at 150% load", FIGURE_COST,
                                 .subject = work_on_nodes(lister, work, 2560),
                                 .base = work_on_nodes(lister, work, 256)});
        Work reserved = work;
        reserved.scenario = WORKLOAD("reserved");
        lister_add(lister, (Row){lister_phrase(lister, "overload/%s/reserved", QUEUES[i].name),
                                 "against no reservations, at 150% load", FIGURE_COST,
                                 .subject = reserved, .base = work});
    }
}

/* A wide job waits even at 85% load, and backfill books each of its nodes. */
static void add_wide_rows(Lister *lister)
{
    Work base = work_steady(lister, MILLION);
    Work overloaded =
        work_with(work_steady(lister, MILLION / 20), "set", "workload.generate.load=1.5");
    base.scenario = overloaded.scenario = WORKLOAD("wide");
    for (size_t i = 1; i < COUNT_OF(QUEUES); i++) {
        lister_add(lister,
                   (Row){lister_phrase(lister, "queue/wide/%s", QUEUES[i].name),
                         "against fifo, with jobs of up to 32 nodes", FIGURE_COST, QUEUES[i].target,
                         .subject = work_with(base, "queue", QUEUES[i].name), .base = base});
        lister_add(lister, (Row){lister_phrase(lister, "overload/wide/%s", QUEUES[i].name),
                                 "the same at 150% load", FIGURE_COST,
                                 .subject = work_with(overloaded, "queue", QUEUES[i].name),
                                 .base = overloaded});
    }
}

static void add_maintenance_rows(Lister *lister)
{
    for (size_t i = 0; i < COUNT_OF(QUEUES); i++) {
        Work base = work_with(work_steady(lister, 300000), "queue", QUEUES[i].name);
        Work draining = base;
        draining.scenario = WORKLOAD("maintenance");
        lister_add(lister, (Row){lister_phrase(lister, "maintenance/%s", QUEUES[i].name),
                                 "draining the cluster once, against never", FIGURE_COST,
                                 .subject = draining, .base = base});
    }
}

static void add_node_rows(Lister *lister)
{
    Work replay = work_steady(lister, MILLION);
    Work base = work_on_nodes(lister, replay, 256);
    lister_add(lister, (Row){"nodes/2560", "against 256 nodes, at the same load", FIGURE_COST,
                             .subject = work_on_nodes(lister, replay, 2560), .base = base});
    lister_add(lister, (Row){"nodes/25600", "against 256 nodes, at the same load", FIGURE_COST, 3,
                             .subject = work_on_nodes(lister, replay, 25600), .base = base});
    lister_add(lister, (Row){"nodes/100000", "against 256 nodes, at the same load", FIGURE_COST,
                             .must_run = true, .subject = work_on_nodes(lister, replay, 100000),
                             .base = base});
}

/* The same where the free GPUs do not settle which nodes will do, or which is best. */
static void add_harder_node_rows(Lister *lister)
{
    static const struct {
        const char *name, *scenario, *allocator, *about;
    } CASES[] = {
        {"cpus", WORKLOAD("cpu-bound"), "aligned-best-fit", "the same, when CPUs run out first"},
        {"memory", WORKLOAD("memory-requests"), "aligned-best-fit",
         "the same, when memory often does"},
        {"scarce", WORKLOAD("memory-bound"), "aligned-best-fit", "the same, when memory is scarce"},
        {"failures", WORKLOAD("failures"), "aligned-best-fit", "the same, when nodes fail"},
        {"lifetime-fit", WORKLOAD("steady"), "lifetime-fit",
         "against 256 nodes, under that allocator"},
        {"lifetime-fit/cpus", WORKLOAD("cpu-bound"), "lifetime-fit",
         "the same, when CPUs run out first"},
        {"lifetime-fit/scarce", WORKLOAD("memory-bound"), "lifetime-fit",
         "the same, when memory is scarce"},
        {"resource-best-fit", WORKLOAD("steady"), "resource-best-fit",
         "against 256 nodes, under that allocator"},
        {"resource-best-fit/scarce", WORKLOAD("memory-bound"), "resource-best-fit",
         "the same, when memory is scarce"},
        {"fgd", WORKLOAD("steady"), "fgd", "against 256 nodes, under that allocator"},
        {"fgd/scarce", WORKLOAD("memory-bound"), "fgd", "the same, when memory is scarce"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Work replay = work_with(work_steady(lister, MILLION / 2), "allocator", CASES[i].allocator);
        replay.scenario = CASES[i].scenario;
        lister_add(lister,
                   (Row){lister_phrase(lister, "nodes/25600/%s", CASES[i].name), CASES[i].about,
                         FIGURE_COST, 3, .subject = work_on_nodes(lister, replay, 25600),
                         .base = work_on_nodes(lister, replay, 256)});
    }
}

/* Puts the work on a cluster file that `writing` is to make. */
static Work wired_by(Lister *lister, Task *write, Work work, uint32_t nodes, Work *writing)
{
    *writing = work_from_trace(
        lister, (Work){write, .nodes = nodes},
        lister_phrase(lister, "%s-%u.toml", write == write_blocks ? "blocks" : "switches", nodes));
    return work_with(work, "cluster", writing->trace);
}

static void add_topology_rows(Lister *lister)
{
    static const struct {
        const char *name, *about, *scenario, *allocator;
        Task *write;
    } CASES[] = {
        {"nodes/25600/blocks", "the same, with multi-node jobs in blocks", WORKLOAD("sockets"),
         "aligned-best-fit", write_blocks},
        {"nodes/25600/blocks/slurm", "the same under slurm", WORKLOAD("sockets"), "slurm",
         write_blocks},
        {"nodes/25600/blocks/fgd", "the same under fgd, where wide jobs wait for blocks",
         WORKLOAD("wide"), "fgd", write_blocks},
        {"nodes/25600/switches", "the same, with multi-node jobs under switches",
         WORKLOAD("sockets"), "aligned-best-fit", write_switches},
        {"nodes/25600/switches/slurm", "the same under slurm", WORKLOAD("sockets"), "slurm",
         write_switches},
    };
    Work replay = work_steady(lister, MILLION / 2);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        replay.scenario = CASES[i].scenario;
        Row row = {CASES[i].name, CASES[i].about, FIGURE_COST, .target = 3};
        Work work = work_with(replay, "allocator", CASES[i].allocator);
        row.subject = wired_by(lister, CASES[i].write, work, 25600, &row.traces[0]);
        row.base = wired_by(lister, CASES[i].write, work, 256, &row.traces[1]);
        lister_add(lister, row);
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
        Work few = work_with(work_on_nodes(lister, work_steady(lister, 30000), 128), "set",
                             lister_phrase(lister, "workload.generate.load=%s", CASES[i].load));
        few.scenario = CASES[i].scenario;
        for (size_t queue = 0; queue < COUNT_OF(QUEUES) - CASES[i].queues_left_out; queue++) {
            Work base = work_with(few, "queue", QUEUES[queue].name);
            Work many = base;
            many.jobs *= 10;
            lister_add(lister, (Row){lister_phrase(lister, "growth/%s/%s", CASES[i].name,
                                                   QUEUES[queue].name),
                                     lister_phrase(lister, "10 times the jobs, %s", CASES[i].about),
                                     FIGURE_COST, 12, .subject = many, .base = base});
        }
    }
}

/* The generator knows no partitions, so these jobs come from a trace. */
static void add_partition_rows(Lister *lister)
{
    static const struct {
        const char *name, *about, *scenario;
        size_t queues_left_out; /* as above */
    } CASES[] = {
        {"partitions-150", "at 150% load in three nested partitions", WORKLOAD("partitions"), 0},
        {"overlapping-150", "with scarce memory in two partitions of the same nodes",
         WORKLOAD("overlapping"), 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Work few = work_from_trace(lister, work_steady(lister, 30000), "few-dealt.csv");
        few.scenario = CASES[i].scenario;
        Work many = work_from_trace(lister, few, "many-dealt.csv");
        many.jobs *= 10;
        for (size_t queue = 0; queue < COUNT_OF(QUEUES) - CASES[i].queues_left_out; queue++)
            lister_add(
                lister,
                (Row){
                    lister_phrase(lister, "growth/%s/%s", CASES[i].name, QUEUES[queue].name),
                    lister_phrase(lister, "10 times the jobs, %s", CASES[i].about), FIGURE_COST, 12,
                    .subject = work_with(many, "queue", QUEUES[queue].name),
                    .base = work_with(few, "queue", QUEUES[queue].name),
                    .traces = {work_as(write_dealt_trace, many), work_as(write_dealt_trace, few)}});
    }
}

/* Sites have more kinds of job, and more partitions, than the generator makes. */
static void add_variety_rows(Lister *lister)
{
    Work alike = work_with(work_on_nodes(lister, work_steady(lister, MILLION / 10), 256), "set",
                           "workload.generate.load=1.5");
    Work varied = work_from_trace(lister, alike, "varied.csv");
    varied.most_cpus_per_gpu = 8;
    Work divided = work_from_trace(lister, work_steady(lister, MILLION / 10), "divided.csv");
    divided.scenario = WORKLOAD("divided");
    alike = work_from_trace(lister, alike, "alike.csv");
    const struct {
        const char *name, *about;
        Work work;
    } cases[] = {{"requests", "120 distinct requests against 4, at 150% load", varied},
                 {"partitions", "16 partitions against one, at 150% load", divided}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t queue = 0; queue < COUNT_OF(QUEUES); queue++)
            lister_add(
                lister,
                (Row){lister_phrase(lister, "variety/%s/%s", cases[i].name, QUEUES[queue].name),
                      cases[i].about, FIGURE_COST,
                      .subject = work_with(cases[i].work, "queue", QUEUES[queue].name),
                      .base = work_with(alike, "queue", QUEUES[queue].name),
                      .traces = {work_as(write_dealt_trace, cases[i].work),
                                 work_as(write_dealt_trace, alike)}});
}

static void add_file_rows(Lister *lister)
{
    static const char *const TRACES[] = {"csv", "csv.gz", "swf", "swf.gz"};
    Work base = work_steady(lister, MILLION / 4);
    for (size_t i = 0; i < COUNT_OF(TRACES); i++) {
        Work traced = work_from_trace(lister, base, lister_phrase(lister, "jobs.%s", TRACES[i]));
        lister_add(lister, (Row){lister_phrase(lister, "trace/read-%s", TRACES[i]),
                                 "reading alone, against a replay of generated jobs", FIGURE_COST,
                                 .subject = work_as(time_reading, traced), .base = base,
                                 .traces = {work_as(write_trace, traced)}});
    }
    Work traced = work_from_trace(lister, base, "jobs.csv");
    lister_add(lister,
               (Row){"trace/replay-csv", "a replay from CSV against the same jobs generated",
                     FIGURE_COST, .must_agree = true, .subject = traced, .base = base,
                     .traces = {work_as(write_trace, traced)}});
    for (int is_csv = 0; is_csv <= 1; is_csv++) {
        Work recorded = base;
        recorded.records = is_csv ? CHUNKSIM_CSV : CHUNKSIM_JSON;
        lister_add(lister,
                   (Row){is_csv ? "output/csv" : "output/jsonl",
                         "a replay with a record for each job, against one without", FIGURE_COST,
                         .must_agree = true, .subject = recorded, .base = base});
    }
}

static void add_memory_rows(Lister *lister)
{
    Work few = work_as(weigh_replay, work_steady(lister, MILLION / 5));
    Work many = few;
    many.jobs *= 10;
    lister_add(lister, (Row){"memory/generated", "peak memory for each further job", FIGURE_GROWTH,
                             32, .subject = many, .base = few});
    Work few_traced = work_from_trace(lister, few, "few.csv");
    Work many_traced = work_from_trace(lister, many, "many.csv");
    lister_add(lister, (Row){"memory/trace", "the same, from a sorted trace", FIGURE_GROWTH, 32,
                             .subject = many_traced, .base = few_traced,
                             .traces = {work_as(write_trace, many_traced),
                                        work_as(write_trace, few_traced)}});
    few.scenario = many.scenario = WORKLOAD("bursts");
    lister_add(lister, (Row){"memory/waited", "the same, when most jobs have a wait to be kept",
                             FIGURE_GROWTH, 32, .subject = many, .base = few});
    lister_add(lister, (Row){"memory/10M", "peak memory with generated jobs", FIGURE_PEAK, 500,
                             .subject = work_as(weigh_replay, work_steady(lister, 10 * MILLION))});
}

static void add_thread_row(Lister *lister)
{
    Work study =
        work_with(work_as(time_comparison, work_steady(lister, MILLION / 5)), "seeds", "4");
    study = work_with(study, "allocators", "aligned-first-fit,aligned-best-fit");
    lister_add(lister,
               (Row){"compare/threads", "8 replays on two threads against one, by the wall clock",
                     FIGURE_GAIN, .must_agree = true, .subject = work_with(study, "threads", "2"),
                     .base = work_with(study, "threads", "1")});
}

bool rows_list(Rows *rows, const Options *options, Arena *arena)
{
    Lister lister = {rows, options, arena, false};
    rows_add_given(&lister);
    if (options->allocator && !options->only)
        return !lister.failed;
    add_chunk_rows(&lister);
    add_event_rows(&lister);
    add_allocator_rows(&lister);
    add_queue_rows(&lister);
    add_processor_rows(&lister);
    add_overload_rows(&lister);
    add_wide_rows(&lister);
    add_maintenance_rows(&lister);
    add_node_rows(&lister);
    add_harder_node_rows(&lister);
    add_topology_rows(&lister);
    add_growth_rows(&lister);
    add_partition_rows(&lister);
    add_variety_rows(&lister);
    add_file_rows(&lister);
    add_memory_rows(&lister);
    add_thread_row(&lister);
    return !lister.failed;
}
