/* Makes up clusters under trees of switches. */
#include <stdlib.h>

#include "tests/support.h"

enum { JOBS = 60, GAP = 10 };

typedef struct {
    Random random;
    Text text;
    uint32_t nodes, leaves;
} Maker;

static uint32_t below(Maker *maker, uint32_t bound)
{
    return random_below(&maker->random, bound);
}

static void add_nodes(Maker *maker, uint32_t first, uint32_t last)
{
    uint32_t cpus = below(maker, 3) == 0 ? 8 : 16;
    text_printf(&maker->text,
                "[[nodes]]\nnames = 'n[%u-%u]'\ncpus = %u\nweight = %u\ngpus = [{count = 4}]\n",
                first, last, cpus, below(maker, 3) == 0 ? 1U : 2U);
}

/* A few leaves are larger, have a node far from their others, or swap places with the next. */
static void add_leaves(Maker *maker, uint32_t size, uint32_t nodes_in_a_row)
{
    for (uint32_t first = 1, stray = nodes_in_a_row + 1; first + 2 * size <= nodes_in_a_row;) {
        uint32_t last = first + size - (below(maker, 12) > 0);
        bool is_swapped = below(maker, 15) == 0 && last + size <= nodes_in_a_row;
        if (is_swapped)
            text_printf(&maker->text, "[[switches]]\nname = 'leaf%u'\nnodes = 'n[%u-%u]'\n",
                        maker->leaves++, last + 1, last + size);
        text_printf(&maker->text, "[[switches]]\nname = 'leaf%u'\nnodes = 'n[%u-%u]",
                    maker->leaves++, first, last);
        if (below(maker, 10) == 0 && stray <= maker->nodes)
            text_printf(&maker->text, ",n%u", stray++);
        text_add(&maker->text, "'\n");
        first = last + 1 + (is_swapped ? size : 0);
    }
}

static void add_upper_switches(Maker *maker)
{
    uint32_t spines = 0;
    for (uint32_t first = 0, count = 0; first < maker->leaves; first += count) {
        count = min_u32(2 + below(maker, 12), maker->leaves - first);
        text_printf(&maker->text, "[[switches]]\nname = 'spine%u'\nswitches = 'leaf[%u-%u]'\n",
                    spines++, first, first + count - 1);
    }
    if (below(maker, 4) > 0)
        text_printf(&maker->text, "[[switches]]\nname = 'top'\nswitches = 'spine[0-%u]'\n",
                    spines - 1);
}

static void add_request(Maker *maker)
{
    Text *text = &maker->text;
    uint32_t width = 2 + below(maker, below(maker, 3) == 0 ? maker->nodes / 2 : 8);
    uint32_t form = below(maker, 4);
    if (form == 0)
        text_printf(text, "-N%u --gres=gpu:%u", width, 1 + below(maker, 4));
    else if (form == 1)
        text_printf(text, "-n%u", width * (1 + below(maker, 12)));
    else if (form == 2)
        text_printf(text, "-N%u -n%u", width, width * (1 + below(maker, 16)));
    else
        text_printf(text, "-N2-%u --gpus=%u", width, 2 * width);
    if (below(maker, 6) == 0)
        text_printf(text, " -w n%u", 1 + below(maker, maker->nodes));
}

char *switched_scenario(uint64_t seed)
{
    static const uint32_t NODES[] = {40, 90, 200};
    enum { STRAYS = 3 };
    Maker maker = {.random = random_stream(seed, "switched scenario"),
                   .nodes = NODES[seed % COUNT_OF(NODES)]};
    text_printf(&maker.text, "seed = %d\n", (int)seed);
    for (uint32_t first = 1, last = 0; first <= maker.nodes; first = last + 1) {
        last = min_u32(last + 8 * (1 + below(&maker, 6)), maker.nodes);
        add_nodes(&maker, first, last);
    }
    add_leaves(&maker, 1 + below(&maker, 5), maker.nodes - STRAYS);
    add_upper_switches(&maker);
    for (uint32_t job = 0; job < JOBS; job++) {
        text_printf(&maker.text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\nsbatch = '", job,
                    job * GAP, 1 + below(&maker, 8 * GAP));
        add_request(&maker);
        text_add(&maker.text, "'\n");
    }
    return text_release(&maker.text);
}

/* Its leaves take the nodes in rows, or else in turn. */
static void add_tree_over(Text *text, const Cluster *cluster, bool is_in_rows)
{
    enum { LEAF_NODES = 3 };
    uint32_t nodes = cluster_node_count(cluster);
    uint32_t leaves = (uint32_t)divide_up(nodes, LEAF_NODES);
    for (uint32_t leaf = 0; leaf < leaves; leaf++) {
        text_printf(text, "[[switches]]\nname = 'leaf%u'\nnodes = '", leaf);
        for (uint32_t i = 0; i < LEAF_NODES; i++) {
            uint32_t node = is_in_rows ? leaf * LEAF_NODES + i : i * leaves + leaf;
            if (node < nodes)
                text_printf(text, "%s%s", i > 0 ? "," : "", cluster->nodes.items[node].name);
        }
        text_add(text, "'\n");
    }
    text_printf(text, "[[switches]]\nname = 'top'\nswitches = 'leaf[0-%u]'\n", leaves - 1);
}

char *connected_scenario(uint64_t seed)
{
    static char *(*const MAKERS[])(uint64_t) = {plain_scenario, crowded_scenario, filling_scenario,
                                                processor_scenario};
    char *original = MAKERS[seed % COUNT_OF(MAKERS)](seed / COUNT_OF(MAKERS));
    Scenario scenario;
    Error error = ERROR_INIT;
    REQUIRE(
        original &&
        scenario_load(&scenario, &(ScenarioInputs){.path = "case.toml", .text = original}, &error));
    Text text = {0};
    text_add(&text, original);
    if (scenario.cluster.topology.kind == TOPOLOGY_FLAT)
        add_tree_over(&text, &scenario.cluster, seed % 3 != 0);
    scenario_free(&scenario);
    free(original);
    return text_release(&text);
}
