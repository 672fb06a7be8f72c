/* Makes up the scenarios of the property tests. */
#include "tests/support.h"

enum { MOST_KINDS = 3, JOBS = 80, LAST_ARRIVAL = 300 };

typedef struct {
    Random random;
    Arena arena;
    Text text;
    uint32_t kinds;
    uint32_t node_counts[MOST_KINDS];
    Numbers counts; /* of GPUs that are worth asking for */
    bool has_partitions, has_reservation;
} Maker;

static uint32_t between(Maker *maker, uint32_t least, uint32_t most)
{
    return least + random_below(&maker->random, most - least + 1);
}

static bool one_in(Maker *maker, uint32_t odds)
{
    return random_below(&maker->random, odds) == 0;
}

uint32_t random_layout(Random *random, Arena *arena, uint32_t most_devices, ChunkLayout *layout)
{
    *layout = (ChunkLayout){0};
    uint32_t size = 1 + random_below(random, 3);
    REQUIRE(VECTOR_PUSH(arena, &layout->sizes, size));
    for (uint32_t factor; (factor = 2 + random_below(random, 4)) * size <= most_devices &&
                          random_below(random, 6) > 0;) {
        size *= factor;
        REQUIRE(VECTOR_PUSH(arena, &layout->sizes, size));
    }
    uint32_t devices = size * (1 + random_below(random, max_u32(most_devices / size, 1)));
    for (uint32_t i = 0, shuffles = random_below(random, 2); shuffles && i < devices; i++) {
        uint32_t other = random_below(random, i + 1);
        REQUIRE(VECTOR_PUSH(arena, &layout->order, i));
        layout->order.items[i] = layout->order.items[other];
        layout->order.items[other] = i;
    }
    return devices;
}

static void add_numbers(Text *text, const char *key, const Numbers *numbers)
{
    for (size_t i = 0; i < numbers->count; i++)
        text_printf(text, "%s%s%d%s", i == 0 ? key : ",", i == 0 ? " = [" : "",
                    (int)numbers->items[i], i + 1 == numbers->count ? "]\n" : "");
}

static void add_links(Maker *maker, uint32_t gpus)
{
    uint64_t salt = random_next(&maker->random);
    text_add(&maker->text, "links = [");
    for (uint32_t a = 0; a < gpus; a++)
        for (uint32_t b = 0; b < gpus; b++)
            text_printf(
                &maker->text, "%s%d%s", b == 0 ? "[" : ",",
                a == b ? -1
                       : (int)(hash_mix(salt, (uint64_t)min_u32(a, b) * gpus + max_u32(a, b)) % 3),
                b + 1 == gpus ? "]," : "");
    text_add(&maker->text, "]\n");
}

static void add_domain(Maker *maker, char type, bool is_alone)
{
    ChunkLayout layout;
    uint32_t devices =
        random_layout(&maker->random, &maker->arena, one_in(maker, 4) ? 200 : 12, &layout);
    text_printf(&maker->text, "[[nodes.gpus]]\ntype = '%c'\ncount = %u\n", type, devices);
    REQUIRE(VECTOR_PUSH(&maker->arena, &maker->counts, devices));
    for (size_t i = 0; i < layout.sizes.count; i++)
        REQUIRE(VECTOR_PUSH(&maker->arena, &maker->counts, layout.sizes.items[i]));
    bool has_sockets = one_in(maker, 3);
    for (uint32_t i = 0; has_sockets && i < devices; i++)
        text_printf(&maker->text, "%s%u%s", i == 0 ? "socket = [" : ",", i * 2 / devices,
                    i + 1 == devices ? "]\n" : "");
    if (!one_in(maker, 3)) {
        add_numbers(&maker->text, "chunk_sizes", &layout.sizes);
        add_numbers(&maker->text, "chunk_order", &layout.order);
    } else if (is_alone && devices <= 12) {
        add_links(maker, devices);
    }
}

static void add_cluster(Maker *maker)
{
    maker->kinds = between(maker, 1, MOST_KINDS);
    for (uint32_t kind = 0; kind < maker->kinds; kind++) {
        maker->node_counts[kind] = one_in(maker, 10) ? 70 : between(maker, 1, 3);
        uint32_t cores = between(maker, 2, 16);
        uint32_t threads = between(maker, 1, 2);
        text_printf(
            &maker->text,
            "[[nodes]]\nnames = 'k%u-[1-%u]'\nsockets = 2\ncores_per_socket = "
            "%u\nthreads_per_core = %u\nmemory = 1000\nweight = %u\nfeatures = 'f%u'\ncloud = %s\n",
            kind, maker->node_counts[kind], cores, threads, between(maker, 1, 2), kind,
            cores % 4 == 0 ? "true" : "false");
        bool is_alone = !one_in(maker, 3);
        add_domain(maker, 'a', is_alone);
        if (!is_alone)
            add_domain(maker, 'b', is_alone);
    }
    maker->has_partitions = one_in(maker, 3);
    for (uint32_t kind = 0; maker->has_partitions && kind < maker->kinds; kind++)
        text_printf(&maker->text,
                    "[[partitions]]\nname = 'p%u'\nnodes = 'k0-1,k%u-[1-%u]'\npriority_tier = %u\n",
                    kind, kind, maker->node_counts[kind], between(maker, 1, 2));
}

/* Each kind of node is a block, or a leaf switch that may be cut off from the others. */
static void add_topology(Maker *maker)
{
    bool has_blocks = one_in(maker, 2);
    for (uint32_t kind = 0; kind < maker->kinds; kind++)
        text_printf(&maker->text, "[[%s]]\nname = 'u%u'\nnodes = 'k%u-[1-%u]'\n",
                    has_blocks ? "blocks" : "switches", kind, kind, maker->node_counts[kind]);
    if (!has_blocks && maker->kinds > 1)
        text_add(&maker->text, "[[switches]]\nname = 'top'\nswitches = 'u[0-1]'\n");
}

static void add_node_name(Maker *maker)
{
    uint32_t kind = between(maker, 0, maker->kinds - 1);
    text_printf(&maker->text, "k%u-%u", kind, between(maker, 1, maker->node_counts[kind]));
}

/* Every node comes back, and the reservation ends. */
static void add_trouble(Maker *maker)
{
    static const char *const ACTIONS[] = {"drain", "down", "fail"};
    static const char *const FLAGS[] = {"", "'flex'", "'magnetic'"};
    for (uint32_t outages = between(maker, 0, 4); outages > 0; outages--) {
        uint32_t at = between(maker, 0, LAST_ARRIVAL);
        const char *action = ACTIONS[between(maker, 0, COUNT_OF(ACTIONS) - 1)];
        Random same_node = maker->random;
        text_printf(&maker->text, "[[events]]\nat = %u\n%s = '", at, action);
        add_node_name(maker);
        maker->random = same_node;
        text_printf(&maker->text, "'\n[[events]]\nat = %u\nresume = '", at + 100);
        add_node_name(maker);
        text_add(&maker->text, "'\n");
    }
    if (one_in(maker, 2))
        text_add(
            &maker->text,
            "[workload.failures]\nmean_time_between = 300\nrepair_time = 40\ngpu_loss = 0.5\n");
    uint32_t trust = between(maker, 0, 2);
    uint32_t comeback = between(maker, 0, 2);
    text_printf(&maker->text,
                "[scheduler]\nfast_schedule = %u\nreturn_to_service = %u\nrequeue = %s\nboot_time "
                "= 7\nsuspend_time = 20\n",
                trust, comeback, one_in(maker, 3) ? "false" : "true");

    maker->has_reservation = one_in(maker, 2);
    if (maker->has_reservation) {
        uint32_t start = between(maker, 0, LAST_ARRIVAL);
        text_printf(&maker->text,
                    "[[reservations]]\nname = 'r'\nnodes = 'k0-1'\nstart = %u\nduration = "
                    "200\nflags = [%s]\n",
                    start, FLAGS[between(maker, 0, 2)]);
    }
}

static void add_gpu_options(Maker *maker)
{
    static const char *const FORMS[] = {
        "-N1 --gres=gpu:a:",
        "-N1 --gres=gpu:a:",
        "-N1 --gres=gpu:a:",
        "--gres=gpu:",
        "--gres=gpu:b:",
        "-N2 --gres=gpu:a:",
        "-N1-3 --gres=gpu:a:",
        "--gpus=",
        "-N2 --gpus=a:",
        "-n2 --gpus-per-task=a:",
        "-N1 --gres=gpu:b:1,gpu:a:",
        "--exclusive --gres=gpu:",
        "--gres-flags=enforce-links --gres=gpu:a:",
        "--gres-flags=enforce-links --gpus=",
        "-n",
        "--gres-flags=enforce-binding --gres=gpu:a:",
        "--gres-flags=enforce-binding -n3 --gpus=",
        "-n4 --gpus=",
        "--sockets-per-node=2 --gpus-per-socket=",
        "-N2 --contiguous --gres=gpu:",
        "-N4 --segment=2 --gres=gpu:",
        "--exclusive=topo --gres=gpu:a:",
    };
    const char *form = FORMS[between(maker, 0, COUNT_OF(FORMS) - 1)];
    text_printf(&maker->text, "%s%d", form,
                (int)maker->counts.items[between(maker, 0, (uint32_t)maker->counts.count - 1)]);
}

static void add_job(Maker *maker, uint32_t number)
{
    Text *text = &maker->text;
    uint32_t at = between(maker, 0, LAST_ARRIVAL);
    uint32_t duration = one_in(maker, 10) ? 0 : between(maker, 1, 200);
    text_printf(text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\npriority = %d\nsbatch = '",
                number, at, duration, one_in(maker, 5));
    add_gpu_options(maker);
    if (one_in(maker, 3))
        text_printf(text, " -c%u", between(maker, 1, 6));
    if (one_in(maker, 3))
        text_printf(text, " --mem=%u", between(maker, 1, 1050));
    if (!one_in(maker, 4))
        text_printf(text, " -t%u", between(maker, 1, 5));
    if (one_in(maker, 10))
        text_printf(text, " -C f%u", between(maker, 0, maker->kinds - 1));
    if (maker->has_partitions)
        text_printf(text, " -p p%u%s", between(maker, 0, maker->kinds - 1),
                    number % 5 == 0 ? ",p0" : "");
    if (one_in(maker, 10)) {
        text_add(text, one_in(maker, 2) ? " -w " : " -x ");
        add_node_name(maker);
    }
    if (number > 0 && one_in(maker, 10))
        text_printf(text, " -d %s:j%u", number % 2 == 0 ? "afterany" : "after",
                    between(maker, 0, number - 1));
    if (one_in(maker, 15))
        text_add(text, " --begin=now+30");
    if (number == JOBS - 1)
        text_add(text, " --array=1-6%2");
    bool is_reserved = maker->has_reservation && one_in(maker, 8);
    text_add(text, is_reserved ? " --reservation=r'\n" : "'\n");
    if (is_reserved || one_in(maker, 10))
        text_printf(text, "[[events]]\nat = %u\ncancel = 'j%u'\n", at + between(maker, 1, 100),
                    number);
}

char *random_scenario(uint64_t seed)
{
    Maker maker = {.random = random_stream(seed, "scenario")};
    add_cluster(&maker);
    if (one_in(&maker, 3))
        add_topology(&maker);
    if (one_in(&maker, 2))
        add_trouble(&maker);
    for (uint32_t job = 0; job < JOBS; job++)
        add_job(&maker, job);
    arena_free(&maker.arena);
    return text_release(&maker.text);
}
