#include "model/registration.h"

#include <inttypes.h>

static void judge_chunks(const Hardware *hardware, uint32_t gpus, Text *reason)
{
    for (const Domain *domain = hardware->domains;
         domain < hardware->domains + hardware->domain_count; domain++) {
        uint32_t left = gpus > domain->first ? min_u32(gpus - domain->first, domain->count) : 0;
        ChunkLayout layout = domain->layout;
        layout.order.count = domain->device_at ? layout.order.count : 0;
        Error fault = ERROR_INIT;
        if (left > 0 && !chunk_layout_fits(&layout, left, NOWHERE, &fault)) {
            text_add(reason, fault.text);
            return;
        }
    }
}

static void separate(Text *reason)
{
    text_add(reason, reason->length > 0 ? ", " : "");
}

void registration_judge(const Hardware *hardware, const Shortfall *shortfall, Trust trust,
                        Text *reason)
{
    uint32_t gpus = hardware->gpu_count - shortfall->gpus;
    if (trust == TRUST_REPORT) {
        judge_chunks(hardware, gpus, reason);
        return;
    }
    if (shortfall->gpus > 0)
        text_printf(reason, "gres/gpu count reported lower than configured (%u < %u)", gpus,
                    hardware->gpu_count);
    if (shortfall->cpus > 0 && trust == DRAIN_IF_SHORT) {
        separate(reason);
        text_add(reason, "Low socket*core*thread count, Low CPUs");
    }
    if (shortfall->memory > 0 && trust == DRAIN_IF_SHORT) {
        separate(reason);
        text_printf(reason,
                    "Low RealMemory (reported:%" PRId64 " < 100.00%% of configured:%" PRId64 ")",
                    hardware->memory - shortfall->memory, hardware->memory);
    }
}
