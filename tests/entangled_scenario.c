/*
 * Makes up small scenarios in which a job bears on more than its own share of its nodes, or for
 * longer than its limit, or a node has less than it seems to. Many short cuts must then stand back.
 */
#include "tests/support.h"

enum { JOBS = 80, GAP = 8, BLOCK_NODES = 2, NODE_GPUS = 4, NODE_CPUS = 8, NODE_MEMORY = 100 };

/* Each scenario has just one, so that none hides another's faults. */
typedef enum { CLAIMED_BLOCKS, BOOTING_NODES, SHORT_NODES, TANGLE_COUNT } Tangle;

typedef struct {
    Random random;
    Text text;
    Tangle tangle;
    uint32_t nodes;
} Maker;

static uint32_t up_to(Maker *maker, uint32_t most)
{
    return 1 + random_below(&maker->random, most);
}

static void add_site(Maker *maker)
{
    Text *text = &maker->text;
    text_add(text, "scheduler = {fast_schedule = 0, boot_time = 60, suspend_time = 1}\n");
    text_printf(text, "[[nodes]]\nnames = 'n[1-%u]'\ncpus = %d\nmemory = %d\n", maker->nodes,
                NODE_CPUS, NODE_MEMORY);
    text_printf(text, "gpus = [{count = %d}]\ncloud = %s\n", NODE_GPUS,
                maker->tangle == BOOTING_NODES ? "true" : "false");
    for (uint32_t node = 1; maker->tangle == CLAIMED_BLOCKS && node < maker->nodes;
         node += BLOCK_NODES)
        text_printf(text, "[[blocks]]\nname = 'b%u'\nnodes = 'n[%u-%u]'\n", node, node,
                    node + BLOCK_NODES - 1);
}

static void add_shortfall(Maker *maker, uint32_t node)
{
    uint32_t at = up_to(maker, JOBS * GAP / 2);
    uint32_t memory = NODE_MEMORY / 2 + up_to(maker, NODE_MEMORY / 2);
    text_printf(&maker->text, "[[events]]\nat = %u\nregister = {nodes = 'n%u', memory = %u}\n", at,
                node, memory);
}

static void add_job(Maker *maker, uint32_t number)
{
    Text *text = &maker->text;
    uint32_t duration = up_to(maker, up_to(maker, 200));
    text_printf(text, "[[jobs]]\nname = %u\nat = %u\nduration = %u\n", number, number * GAP,
                duration);
    text_printf(text, "time_limit = %u\n", duration + up_to(maker, duration));
    text_printf(text, "sbatch = '-N%u", up_to(maker, up_to(maker, BLOCK_NODES)));
    text_printf(text, " --gres=gpu:%u", up_to(maker, up_to(maker, NODE_GPUS)));
    text_printf(text, " --mem=%u", up_to(maker, NODE_MEMORY));
    if (up_to(maker, 4) == 1)
        text_printf(text, " -x n%u", up_to(maker, maker->nodes));
    bool claims = maker->tangle == CLAIMED_BLOCKS && up_to(maker, 6) == 1;
    text_add(text, claims ? " --exclusive=topo'\n" : "'\n");
}

char *entangled_scenario(uint64_t seed)
{
    Maker maker = {.random = random_stream(seed, "tangles"), .tangle = seed % TANGLE_COUNT};
    maker.nodes = BLOCK_NODES * (1 + up_to(&maker, 3));
    text_printf(&maker.text, "seed = %u\n", (unsigned)seed);
    add_site(&maker);
    for (uint32_t node = 1; maker.tangle == SHORT_NODES && node < maker.nodes; node++)
        add_shortfall(&maker, node);
    for (uint32_t number = 0; number < JOBS; number++)
        add_job(&maker, number);
    return text_release(&maker.text);
}
