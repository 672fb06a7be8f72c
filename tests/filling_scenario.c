/* Makes up scenarios whose jobs mostly fill nodes without GPUs, and so go in bulk. */
#include "tests/support.h"

enum { JOBS = 120, LAST_ARRIVAL = 1500 };

typedef struct {
    Random random;
    Text text;
    uint32_t nodes, cpus;
    uint32_t odd_one_in; /* of the jobs, those that leave part of a node or ask for more */
} Maker;

static uint32_t below(Maker *maker, uint32_t bound)
{
    return random_below(&maker->random, bound);
}

/* Other nodes may come first, so that the pool begins in a later word, or stand in its midst. */
static void add_cluster(Maker *maker)
{
    static const char *const OTHERS[] = {
        "cpus = 8\ngpus = [{ count = 2 }]",
        "sockets = 2\ncpus = 8\ngpus = [{ count = 2, socket = [0, 1] }]"};
    Text *text = &maker->text;
    uint32_t others = below(maker, 8);
    if (others < COUNT_OF(OTHERS))
        text_printf(text, "[[nodes]]\nnames = 'g[1-70]'\n%s\n", OTHERS[others]);
    uint32_t memories[] = {8, below(maker, 8) == 0 ? 9 : 8, 8};
    uint32_t lasts[] = {0, 2, 3, maker->nodes};
    const char *more = others % 4 == 3 ? "resources = { nvme = 4 }\n" : "";
    for (size_t i = 0; i < COUNT_OF(memories); i++)
        text_printf(text, "[[nodes]]\nnames = 'n[%u-%u]'\nmemory = %u\ncpus = %u\n%s", lasts[i] + 1,
                    lasts[i + 1], memories[i], maker->cpus, more);
    text_printf(text, "[[partitions]]\nname = 'p'\nnodes = 'n[1-%u]'\n", maker->nodes);
    if (below(maker, 4) == 0)
        text_add(text,
                 "[[reservations]]\nname = 'r'\nnodes = 'n[2-3]'\nstart = 500\nduration = 300\n");
}

static void add_options(Maker *maker, uint32_t nodes)
{
    static const char *const ODD_ONES[] = {"-n1", "-N2", "-N2 --exclusive"};
    Text *text = &maker->text;
    uint32_t cpus = maker->cpus;
    uint32_t form = below(maker, 8);
    if (below(maker, maker->odd_one_in) == 0)
        text_add(text, ODD_ONES[below(maker, COUNT_OF(ODD_ONES))]);
    else if (form == 0)
        text_printf(text, "-N%u -c%u", nodes, cpus);
    else if (form == 1)
        text_printf(text, "-N%u-%u --ntasks-per-node=%u", nodes, nodes + 2, cpus);
    else if (form == 2)
        text_printf(text, "-n%u -x n[1,4]", nodes * cpus);
    else if (form == 3)
        text_printf(text, "-N1-%u -n%u", nodes + 1, nodes * cpus);
    else
        text_printf(text, "-n%u", nodes * cpus);
}

static void add_job(Maker *maker, uint32_t number)
{
    uint32_t duration = 1 + below(maker, 150);
    uint32_t widest = below(maker, 4) == 0 ? maker->nodes - 2 : maker->nodes / 4;
    text_printf(&maker->text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\ntime_limit = %u\n",
                number, number * LAST_ARRIVAL / JOBS, duration, 1 + below(maker, 3 * duration));
    text_add(&maker->text, "sbatch = '");
    add_options(maker, 1 + below(maker, widest));
    text_add(&maker->text, below(maker, 20) == 0 ? " --mem=6'\n" : "'\n");
}

static void add_upset(Maker *maker)
{
    Text *text = &maker->text;
    uint32_t at = below(maker, LAST_ARRIVAL);
    uint32_t node = 1 + below(maker, maker->nodes);
    uint32_t sort = below(maker, 3);
    text_printf(text, "[[events]]\nat = %u\n", at);
    if (sort < 2)
        text_printf(text, "%s = 'n%u'\n[[events]]\nat = %u\nresume = 'n%u'\n",
                    sort == 0 ? "down" : "drain", node, at + 60, node);
    else
        text_printf(text,
                    "register = { nodes = 'n%u', cpus = 1, memory = 4 }\n"
                    "[[events]]\nat = %u\nregister = { nodes = 'n%u' }\n",
                    node, at + 60, node);
}

char *filling_scenario(uint64_t seed)
{
    static const uint32_t NODES[] = {8, 20, 64, 100, 150};
    Maker maker = {.random = random_stream(seed, "filling scenario"),
                   .nodes = NODES[seed % COUNT_OF(NODES)],
                   .cpus = seed % 2 == 0 ? 1 : 4,
                   .odd_one_in = seed % 3 == 0 ? 20 : 10000};
    text_printf(&maker.text, "seed = %d\n[scheduler]\nfast_schedule = 0\n", (int)seed);
    add_cluster(&maker);
    for (uint32_t job = 0; job < JOBS; job++)
        add_job(&maker, job);
    for (uint32_t upsets = below(&maker, 3) * 2; upsets > 0; upsets--)
        add_upset(&maker);
    return text_release(&maker.text);
}
