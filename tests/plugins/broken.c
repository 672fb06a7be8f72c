/* A plug-in that goes wrong in the way that its parameter `fault` names. */
#include <chunksim/allocator.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#ifndef ABI
#define ABI CHUNKSIM_ALLOCATOR_ABI
#endif

static bool has_fault(const chunksim_view *view, const char *fault)
{
    return strcmp(chunksim_parameter(view, "fault"), fault) == 0;
}

static void start(void *self, const chunksim_view *view)
{
    if (!chunksim_parameter(view, "fault"))
        chunksim_fail(view, "name a fault");
}

/* The faults that end the process need a pair beside another job, so that a hunt has work to do. */
static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    bool strikes =
        chunksim_job_gpus(chunksim_current_job(view)) == 2 && chunksim_next_running(view, NULL);
    if (strikes && has_fault(view, "crash"))
        (void)raise(SIGSEGV);
    if (strikes && has_fault(view, "exit"))
        exit(EXIT_SUCCESS);
    while (strikes && has_fault(view, "hang"))
        continue;
    if (!(strikes && has_fault(view, "refuse")))
        chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    bool is_short = has_fault(view, "wrong-count");
    if (has_fault(view, "misaligned"))
        chunksim_pick_lowest(pick);
    else if (!is_short && !has_fault(view, "double-booked"))
        chunksim_pick_first_chunk(pick);
    else
        for (uint32_t i = 0; i < (is_short ? 1 : chunksim_pick_count(pick)); i++)
            chunksim_pick_take(pick, is_short ? 2 * chunksim_pick_count(pick) - 2 : i);
}

const chunksim_allocator chunksim_plugin = {.abi = ABI,
                                            .name = "broken",
                                            .choose_nodes = choose_nodes,
                                            .choose_gpus = choose_gpus,
                                            .start = start};
