// An allocator in C++ that needs its runtime, for a container and for an exception.
#include <stdexcept>
#include <vector>

#include <chunksim/allocator.h>

static void choose_nodes(void *, const chunksim_view *, chunksim_plan *plan)
{
    std::vector<uint32_t> nodes;
    for (uint32_t node; (node = chunksim_plan_next(plan)) != CHUNKSIM_NONE;)
        nodes.push_back(node);
    try {
        for (size_t i = 0; chunksim_plan_wants_more(plan); i++)
            chunksim_plan_add(plan, nodes.at(i));
    } catch (const std::out_of_range &) {
        return; // there are too few
    }
}

static void choose_gpus(void *, const chunksim_view *, chunksim_pick *pick)
{
    chunksim_pick_first_chunk(pick);
}

static constexpr chunksim_allocator describe() noexcept
{
    chunksim_allocator allocator{};
    allocator.abi = CHUNKSIM_ALLOCATOR_ABI;
    allocator.name = "first";
    allocator.choose_nodes = choose_nodes;
    allocator.choose_gpus = choose_gpus;
    return allocator;
}

const chunksim_allocator chunksim_plugin = describe();
