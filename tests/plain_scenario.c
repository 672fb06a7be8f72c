/* Makes up scenarios that are mostly plain, as real ones are, and so take the short cuts. */
#include "tests/support.h"

enum { JOBS = 150, MEAN_DURATION = 100, PARTITIONS = 3 };

#define ONE_OF(maker, ...) \
    ((const uint32_t[]){   \
        __VA_ARGS__})[below((maker), sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))]

/*
 * Of the partitions. The first has all nodes. Each other has half of the one before where they are
 * nested, a half of its own where they are divided, and all nodes where they are alike.
 */
typedef enum { ANY_LAYOUT, NESTED, DIVIDED, ALIKE } Layout;

typedef enum { NO_TRAIT, RESERVATIONS, REGIONS } Trait;

/* What a short cut must look out for. Each hides others' faults, so a scenario has only some. */
typedef enum {
    NAMED_NODES = 1U << 0U,
    SPLIT_JOBS = 1U << 1U,
    CLOUD_NODES = 1U << 2U,
    OPEN_RESERVATIONS = 1U << 3U,
    OUTAGES = 1U << 4U,
    CLAIMED_BLOCKS = 1U << 5U,
    BOUND_CORES = 1U << 6U,
    UNSTEADY_FITS = 1U << 7U,
    LONG_LANES = 1U << 8U, /* many jobs differ only in their memory and limits */
} Oddity;

typedef struct {
    Random random;
    Text text;
    uint32_t nodes;
    Layout layout;
    unsigned oddities; /* a set of Oddity */
    bool has_gpus, has_two_types, has_partitions, is_reserved, asks_for_memory;
    uint32_t first_odd_job; /* without GPUs, the jobs before it take any CPUs */
    uint32_t tenths_with_limits;
    uint32_t tick; /* times are multiples of it, so that a coarse one makes many of them equal */
    uint32_t last_arrival;
} Maker;

static uint32_t below(Maker *maker, uint32_t bound)
{
    return random_below(&maker->random, bound);
}

static bool one_in(Maker *maker, uint32_t odds)
{
    return below(maker, odds) == 0;
}

static bool has(const Maker *maker, Oddity oddity)
{
    return (maker->oddities & oddity) != 0;
}

static void add_domain(Maker *maker, char type, uint32_t count)
{
    static const char *const SIZES[] = {"1, 2, 4", "1, 2, 4", "1, 2", "2, 4"};
    Text *text = &maker->text;
    text_printf(text, "[[nodes.gpus]]\ntype = '%c'\ncount = %u\n", type, count);
    for (uint32_t i = 0; has(maker, BOUND_CORES) && i < count; i++)
        text_printf(text, "%s%u%s", i == 0 ? "socket = [" : ",", i * 2 / count,
                    i + 1 == count ? "]\n" : "");
    if (count % 4 != 0 || one_in(maker, 4))
        return;
    text_printf(text, "chunk_sizes = [%s]\n", SIZES[below(maker, COUNT_OF(SIZES))]);
    /* No count here is a multiple of 5, so the stride meets every device. */
    for (uint32_t i = 0, is_shuffled = one_in(maker, 5); is_shuffled && i < count; i++)
        text_printf(text, "%s%u%s", i == 0 ? "chunk_order = [" : ",", (i * 5 + 1) % count,
                    i + 1 == count ? "]\n" : "");
}

static void add_pool(Maker *maker)
{
    Text *text = &maker->text;
    uint32_t first = maker->nodes + 1;
    maker->nodes += one_in(maker, 12) ? 70 : ONE_OF(maker, 2, 3, 5, 9);
    text_printf(text, "[[nodes]]\nnames = 'n[%u-%u]'\nweight = %u\n", first, maker->nodes,
                ONE_OF(maker, 1, 1, 2));
    if (has(maker, CLOUD_NODES) && !one_in(maker, 3))
        text_add(text, "cloud = true\n");
    if (!one_in(maker, 5))
        text_printf(text, "memory = %u\n", ONE_OF(maker, 12, 16));
    if (!maker->has_gpus) {
        text_printf(text, "cores_per_socket = %u\n", ONE_OF(maker, 1, 4, 4));
        text_printf(text, "threads_per_core = %u\n",
                    one_in(maker, 6) && maker->first_odd_job == 0 ? 2U : 1U);
        return;
    }
    text_printf(text, "sockets = 2\ncores_per_socket = %u\n", ONE_OF(maker, 4, 16));
    /* An odd count in front puts the second domain's chunks off the node's own borders. */
    if (maker->has_two_types)
        add_domain(maker, 'b', ONE_OF(maker, 1, 3, 4));
    add_domain(maker, 'a', ONE_OF(maker, 4, 8, 8, 8, 8, 16, 72));
}

static void add_partition(Maker *maker, uint32_t number)
{
    bool is_second_half = maker->layout == DIVIDED && number == 2;
    uint32_t halvings = maker->layout == ALIKE ? 0 : number;
    text_printf(&maker->text, "[[partitions]]\nname = 'p%u'\nnodes = 'n[%u-%u]'\n", number,
                is_second_half ? 2 + (maker->nodes - 1) / 2 : 1,
                is_second_half ? maker->nodes : 1 + ((maker->nodes - 1) >> halvings));
    if (number > 0 && one_in(maker, 6)) /* for bookings of no length */
        text_add(&maker->text, "max_time = 0\n");
}

static void add_cluster(Maker *maker)
{
    for (uint32_t pools = ONE_OF(maker, 1, 1, 2, 3); pools > 0; pools--)
        add_pool(maker);
    if (maker->has_partitions)
        text_printf(&maker->text,
                    "[[partitions]]\nname = 'p'\nnodes = 'n[1-%u]'\n"
                    "[[partitions]]\nname = 'q'\nnodes = 'n[2-%u]'\n",
                    maker->nodes, maker->nodes);
    for (uint32_t number = 0; maker->layout != ANY_LAYOUT && number < PARTITIONS; number++)
        add_partition(maker, number);
    if (one_in(maker, 6))
        text_add(&maker->text,
                 "[[reservations]]\nname = 'r'\nnodes = 'n1'\nstart = 300\nduration = 300\n");
}

/* They are out of order, may overlap, and come within the jobs' reach one by one. */
static void add_reservations(Maker *maker)
{
    static const char *const FLAGS[] = {"", ", 'magnetic'", ", 'flex'"};
    for (uint32_t i = 0, count = ONE_OF(maker, 1, 2, 4); i < count; i++) {
        uint32_t first = one_in(maker, 2) ? 1 : 1 + below(maker, maker->nodes);
        uint32_t last = one_in(maker, 2) ? maker->nodes : min_u32(first + 1, maker->nodes);
        uint32_t start = below(maker, maker->last_arrival + 12 * MEAN_DURATION);
        const char *flag =
            has(maker, OPEN_RESERVATIONS) ? FLAGS[below(maker, COUNT_OF(FLAGS))] : "";
        text_printf(&maker->text,
                    "[[reservations]]\nname = 'r%u'\nnodes = 'n[%u-%u]'\nflags = ['overlap'%s]\n"
                    "start = %u\n",
                    i, first, last, flag, start / maker->tick * maker->tick);
        text_printf(&maker->text, "duration = %u\n", ONE_OF(maker, 20, 100, 400));
    }
}

/* Blocks, or switches that are cut off from one another. A last few nodes may be in none. */
static void add_regions(Maker *maker)
{
    const char *kind = one_in(maker, 3) ? "switches" : "blocks";
    uint32_t size = min_u32(ONE_OF(maker, 2, 3, 4), maker->nodes);
    for (uint32_t last = size; last <= maker->nodes; last += size)
        text_printf(&maker->text, "[[%s]]\nname = 'u%u'\nnodes = 'n[%u-%u]'\n", kind, last,
                    last - size + 1, last);
}

static void add_cpu_options(Maker *maker, uint32_t number)
{
    static const char *const ODD_ONES[] = {"-n3 -c2", "-N2", "-N2-4 -n6", "-n2 -x n1"};
    if (number >= maker->first_odd_job && one_in(maker, 5))
        text_add(&maker->text, ODD_ONES[below(maker, COUNT_OF(ODD_ONES))]);
    else
        text_printf(&maker->text, "-n%u", ONE_OF(maker, 1, 1, 2, 3, 8, 20));
}

static void add_gpu_options(Maker *maker)
{
    Text *text = &maker->text;
    char type = maker->has_two_types && one_in(maker, 4) ? 'b' : 'a';
    uint32_t gpus = ONE_OF(maker, 1, 1, 1, 2, 2, 4, 8);
    switch (below(maker, 10)) {
    case 0:
        text_add(text, "-n4");
        break;
    case 1:
        text_printf(text, "--gpus=%u", gpus);
        break;
    case 2:
        text_printf(text, "--gres=gpu:%u -c%u", gpus, gpus);
        break;
    case 3:
        text_printf(text, "-N%u --gres=gpu:a:%u", ONE_OF(maker, 2, 2, 4), gpus > 1 ? 8U : 4U);
        break;
    default:
        text_printf(text, "-N1 --gres=gpu:%c:%u", type, gpus);
        break;
    }
}

static void add_long_lane_options(Maker *maker)
{
    uint32_t nodes = ONE_OF(maker, 1, 1, 1, 1, 1, 1, 2, 3);
    text_printf(&maker->text, "-N%u --gres=gpu:a:%u --mem=%u", nodes,
                nodes > 1 ? ONE_OF(maker, 1, 4) : 1, 1 + below(maker, 11));
}

static void add_odd_options(Maker *maker)
{
    Text *text = &maker->text;
    if (has(maker, NAMED_NODES) && one_in(maker, 3)) {
        uint32_t first = 1 + below(maker, maker->nodes);
        text_printf(text, " -w n[%u-%u]", first, min_u32(first + one_in(maker, 4), maker->nodes));
    }
    if (has(maker, CLAIMED_BLOCKS) && one_in(maker, 8))
        text_add(text, " --exclusive=topo");
    if (has(maker, BOUND_CORES) && maker->has_gpus && one_in(maker, 3))
        text_add(text, " --gres-flags=enforce-binding -c3");
    if (has(maker, UNSTEADY_FITS) && maker->has_gpus && one_in(maker, 8))
        text_add(text, " -n3");
}

static void add_job(Maker *maker, uint32_t number)
{
    Text *text = &maker->text;
    uint32_t ticks = 1 + below(maker, ONE_OF(maker, 1, 1, 4) * MEAN_DURATION / maker->tick);
    uint32_t at = number * maker->last_arrival / JOBS / maker->tick * maker->tick;
    text_printf(text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\npriority = %d\n", number, at,
                ticks * maker->tick, one_in(maker, 8));
    if (below(maker, 10) < maker->tenths_with_limits)
        text_printf(text, "time_limit = %u\n", (1 + below(maker, 3 * ticks)) * maker->tick);
    text_add(text, "sbatch = '");
    if (has(maker, LONG_LANES))
        add_long_lane_options(maker);
    else if (maker->has_gpus)
        add_gpu_options(maker);
    else
        add_cpu_options(maker, number);
    /* Amounts are small, so that a job often asks for exactly what is left. */
    if (maker->asks_for_memory && one_in(maker, 6))
        text_printf(text, " --mem-per-cpu=%u", 1 + below(maker, 4));
    else if (maker->asks_for_memory && !one_in(maker, 6))
        text_printf(text, " --mem=%u", 1 + below(maker, 11));
    add_odd_options(maker);
    if (maker->has_partitions && one_in(maker, 2))
        text_add(text, one_in(maker, 2) ? " -p q" : " -p p,q");
    if (maker->layout != ANY_LAYOUT)
        text_printf(text, " -p p%u", below(maker, PARTITIONS));
    if (maker->layout != ANY_LAYOUT && has(maker, SPLIT_JOBS) && one_in(maker, 4))
        text_printf(text, ",p%u", below(maker, PARTITIONS));
    if (maker->is_reserved && one_in(maker, 20))
        text_add(text, " --reservation=r0");
    text_add(text, "'\n");
}

static void add_events(Maker *maker)
{
    for (int i = 0; i < 3; i++) {
        uint32_t at = below(maker, maker->last_arrival + 4 * MEAN_DURATION);
        uint32_t node = 1 + below(maker, maker->nodes);
        text_printf(&maker->text,
                    "[[events]]\nat = %u\n%s = 'n%u'\n[[events]]\nat = %u\nresume = 'n%u'\n", at,
                    one_in(maker, 3) ? "down" : "drain", node, at + 2 * MEAN_DURATION, node);
        text_printf(&maker->text, "[[events]]\nat = %u\ncancel = 'j%u'\n", at, below(maker, JOBS));
    }
}

/* Enough nodes go that some jobs are left too few. */
static void add_outages(Maker *maker)
{
    for (int i = 0; i < 3; i++) {
        uint32_t at = below(maker, maker->last_arrival + MEAN_DURATION);
        uint32_t first = 1 + below(maker, maker->nodes);
        uint32_t last = min_u32(first + below(maker, maker->nodes), maker->nodes);
        text_printf(
            &maker->text,
            "[[events]]\nat = %u\n%s = 'n[%u-%u]'\n[[events]]\nat = %u\nresume = 'n[%u-%u]'\n", at,
            one_in(maker, 3) ? "down" : "drain", first, last, at + 3 * MEAN_DURATION, first, last);
    }
}

static char *make_scenario(uint64_t seed, Layout layout, Trait trait, unsigned oddities)
{
    /* The main sorts take turns, so that a few seeds have them all. */
    Maker maker = {.random = random_stream(seed, "plain scenario"),
                   .has_gpus = seed % 3 != 0 || (oddities & LONG_LANES),
                   .layout = layout,
                   .oddities = oddities,
                   .is_reserved = trait == RESERVATIONS,
                   .asks_for_memory = seed % 2 != 0 && !(oddities & LONG_LANES)};
    if (!maker.has_gpus && !maker.asks_for_memory)
        maker.first_odd_job = seed % 4 == 0 ? JOBS : JOBS / 2;
    maker.has_two_types = one_in(&maker, 3);
    maker.has_partitions = one_in(&maker, 6) && maker.first_odd_job == 0 && layout == ANY_LAYOUT;
    maker.tenths_with_limits = ONE_OF(&maker, 0, 9, 10, 10, 10);
    maker.tick = ONE_OF(&maker, 1, 20);
    text_printf(&maker.text, "seed = %d\n", (int)seed);
    if (one_in(&maker, 5))
        text_add(&maker.text, "until = 900\n");
    text_printf(&maker.text, "[scheduler]\nbackfill_depth = %u\n", ONE_OF(&maker, 5, 30, 500));
    text_printf(&maker.text, "backfill_window = %u\n", ONE_OF(&maker, 100, 600, 86400));
    if (has(&maker, CLOUD_NODES))
        text_add(&maker.text, "boot_time = 30\nsuspend_time = 10\n");
    add_cluster(&maker);
    maker.last_arrival = JOBS * ONE_OF(&maker, 5, 20, 50) / maker.nodes;
    if (has(&maker, LONG_LANES))
        maker.last_arrival /= 4;
    if (trait == RESERVATIONS)
        add_reservations(&maker);
    if (trait == REGIONS || has(&maker, CLAIMED_BLOCKS))
        add_regions(&maker);
    for (uint32_t job = 0; job < JOBS; job++)
        add_job(&maker, job);
    if (one_in(&maker, 3))
        add_events(&maker);
    if (has(&maker, OUTAGES))
        add_outages(&maker);
    return text_release(&maker.text);
}

char *plain_scenario(uint64_t seed)
{
    return make_scenario(seed, ANY_LAYOUT, NO_TRAIT, 0);
}

char *nested_scenario(uint64_t seed)
{
    return make_scenario(seed, NESTED, NO_TRAIT, 0);
}

char *reserved_scenario(uint64_t seed)
{
    return make_scenario(seed, seed % 5 < 2 ? NESTED : ANY_LAYOUT, RESERVATIONS, 0);
}

char *divided_scenario(uint64_t seed)
{
    return make_scenario(seed, DIVIDED, seed % 5 < 2 ? RESERVATIONS : NO_TRAIT, 0);
}

char *regional_scenario(uint64_t seed)
{
    return make_scenario(seed, ANY_LAYOUT, REGIONS, 0);
}

/* Each of the oddities that come before long lanes is in one scenario of four. */
static char *make_odd_scenario(uint64_t seed, unsigned oddities)
{
    Random random = random_stream(seed, "oddities");
    uint32_t half = random_below(&random, LONG_LANES);
    oddities |= half & random_below(&random, LONG_LANES);
    Layout layout = (Layout)random_below(&random, ALIKE + 1);
    return make_scenario(seed, layout, random_below(&random, 3) == 0 ? RESERVATIONS : NO_TRAIT,
                         oddities);
}

char *odd_scenario(uint64_t seed)
{
    return make_odd_scenario(seed, 0);
}

char *crowded_scenario(uint64_t seed)
{
    return make_odd_scenario(seed, LONG_LANES);
}
