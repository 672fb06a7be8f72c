/* Makes up scenarios like SWF traces: each node has one CPU, and a job takes any so many. */
#include "tests/support.h"

enum { JOBS = 150, GAP = 10, BURST = 5 };

typedef struct {
    Random random;
    Text text;
    uint32_t nodes;
    uint32_t grain; /* of all times; a coarse one makes for ties */
} Maker;

static uint32_t below(Maker *maker, uint32_t bound)
{
    return random_below(&maker->random, bound);
}

static uint32_t draw_length(Maker *maker, uint32_t about_most)
{
    return maker->grain * (1 + below(maker, 1 + about_most / maker->grain));
}

static void add_site(Maker *maker)
{
    static const uint32_t DEPTHS[] = {3, 10, 500, 500};
    static const uint32_t WINDOWS[] = {60, 300, 86400, 86400};
    Text *text = &maker->text;
    text_printf(text, "[scheduler]\nbackfill_depth = %u\n", DEPTHS[below(maker, COUNT_OF(DEPTHS))]);
    text_printf(text, "backfill_window = %u\n", WINDOWS[below(maker, COUNT_OF(WINDOWS))]);
    uint32_t border = 1 + below(maker, maker->nodes - 1);
    text_printf(text, "[[nodes]]\nnames = 'n[1-%u]'\ncpus = 1\nweight = %u\n", border,
                below(maker, 3) == 0 ? 2U : 1U);
    text_printf(text, "[[nodes]]\nnames = 'n[%u-%u]'\ncpus = 1\n", border + 1, maker->nodes);
    text_printf(text, "[[partitions]]\nname = 'p'\nnodes = 'n[1-%u]'\n%s", maker->nodes,
                below(maker, 20) == 0 ? "max_time = 0\n" : "");
}

static void add_job(Maker *maker, uint32_t number, bool is_particular)
{
    const uint32_t widths[] = {1, 3, maker->nodes / 8, maker->nodes / 3, maker->nodes - 1};
    Text *text = &maker->text;
    uint32_t at = number / BURST * BURST * GAP + number % BURST;
    text_printf(text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\n", number,
                at / maker->grain * maker->grain, draw_length(maker, 200));
    if (below(maker, 30) != 0)
        text_printf(text, "time_limit = %u\n", draw_length(maker, below(maker, 2) ? 60 : 500));
    if (below(maker, 10) == 0)
        text_add(text, "priority = 5\n");
    uint32_t widest = widths[below(maker, COUNT_OF(widths))];
    text_printf(text, "sbatch = '-n%u%s'\n", 1 + below(maker, widest),
                is_particular ? " -w n1" : "");
}

static void add_event(Maker *maker)
{
    uint32_t job = below(maker, JOBS);
    uint32_t node = 1 + below(maker, maker->nodes);
    text_printf(&maker->text, "[[events]]\nat = %u\n", job * GAP + 25);
    if (below(maker, 3) > 0)
        text_printf(&maker->text, "cancel = 'j%u'\n", job);
    else
        text_printf(&maker->text, "down = 'n%u'\n[[events]]\nat = %u\nresume = 'n%u'\n", node,
                    job * GAP + 90, node);
}

char *processor_scenario(uint64_t seed)
{
    static const uint32_t NODES[] = {8, 20, 64, 100, 150};
    Maker maker = {.random = random_stream(seed, "processor scenario"),
                   .nodes = NODES[seed % COUNT_OF(NODES)],
                   .grain = seed % 2 == 0 ? 1 : 20};
    text_printf(&maker.text, "seed = %d\n", (int)seed);
    add_site(&maker);
    uint32_t particular = below(&maker, 2 * JOBS);
    for (uint32_t job = 0; job < JOBS; job++)
        add_job(&maker, job, job == particular);
    for (uint32_t events = below(&maker, 6); events > 0; events--)
        add_event(&maker);
    return text_release(&maker.text);
}
