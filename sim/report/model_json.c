#include "sim/report/model_json.h"

#include "sim/metrics/figures.h"

json_t *cluster_totals_json(const Cluster *cluster)
{
    return json_pack("{sIsIsIsI}", "nodes", (json_int_t)cluster->nodes.count, "cpus",
                     (json_int_t)cluster->total_cpus, "gpus", (json_int_t)cluster->total_gpus,
                     "partitions", (json_int_t)cluster->partitions.count);
}

json_t *placement_json(const Placement *placement, const Cluster *cluster)
{
    json_t *shares = json_array();
    for (uint32_t i = 0; i < placement->count; i++) {
        const Share *share = placement_share(placement, i);
        json_t *gpus = json_bits(share->gpus, placement->gpu_words);
        json_t *record =
            json_pack("{sososo}", "node", json_text(cluster->nodes.items[share->node].name), "gpus",
                      gpus, "cpus", json_amount((double)share->millicpus / MILLI));
        if (record && share->gpu_milli > 0)
            record =
                json_if(record, figure_put(record, json_integer(share->gpu_milli), "gpu_milli"));
        shares = json_append(shares, record);
    }
    return shares;
}
