/* The occupancy map: rows of GPUs, columns of time. */
#include <math.h>

#include "sim/json/values.h"
#include "sim/metrics/metric.h"
#include "sim/report/history/history_parts.h"

/* With a byte a cell, this many rows keep a dozen runs on a page under 3 MB. */
enum { MOST_ROWS = 320, GPU_CLASSES = SIZE_CLASSES - 1, FULL = 10 };

static bool add_rows(Occupancy *occupancy, const Replay *replay, int64_t nodes_a_row)
{
    int64_t seen = 0;
    for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++) {
        uint32_t gpus = replay->cluster->nodes.items[node].hardware->gpu_count;
        if (gpus == 0)
            continue;
        uint32_t new_rows = occupancy->is_by_gpu ? gpus : (uint32_t)(seen++ % nodes_a_row == 0);
        for (uint32_t i = 0; i < new_rows; i++)
            if (!VECTOR_PUSH(replay->arena, &occupancy->rows,
                             (OccupancyRow){node, node, occupancy->is_by_gpu}))
                return false;
        occupancy->row_of[node] = (uint32_t)occupancy->rows.count - max_u32(new_rows, 1);
        OccupancyRow *row = &occupancy->rows.items[occupancy->row_of[node]];
        row->last_node = node;
        row->gpus += occupancy->is_by_gpu ? 0 : gpus;
    }
    return true;
}

bool occupancy_init(Occupancy *occupancy, const Replay *replay)
{
    const Cluster *cluster = replay->cluster;
    int64_t gpu_nodes = 0;
    for (size_t node = 0; node < cluster->nodes.count; node++)
        gpu_nodes += cluster->nodes.items[node].hardware->gpu_count > 0;
    occupancy->is_by_gpu = cluster->total_gpus <= MOST_ROWS;
    occupancy->row_of = ARENA_NEW(replay->arena, uint32_t, cluster->nodes.count);
    return occupancy->row_of &&
           add_rows(occupancy, replay, max_i64(1, divide_up(gpu_nodes, MOST_ROWS))) &&
           strips_init(&occupancy->strips, replay->arena, occupancy->rows.count * GPU_CLASSES);
}

void occupancy_add(Occupancy *occupancy, const Replay *replay, const Job *job)
{
    Time from = job->placed - replay->first_arrival;
    Time until = replay->now - replay->first_arrival;
    uint32_t size_class = size_class_of(job);
    for (uint32_t i = 0; size_class > 0 && i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        size_t strip = (size_t)occupancy->row_of[share->node] * GPU_CLASSES + size_class - 1;
        if (!occupancy->is_by_gpu) {
            strips_add(&occupancy->strips, strip, (double)share_gpu_milli(share) / MILLI, from,
                       until);
            continue;
        }
        FOR_EACH_BIT (gpu, share->gpus, job->placement.gpu_words)
            strips_add(&occupancy->strips, strip + (size_t)gpu * GPU_CLASSES, 1, from, until);
    }
}

static char cell_digit(const Occupancy *occupancy, size_t row, size_t column, Time span)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    double held = 0;
    double most = 0;
    long main_class = 0;
    for (size_t i = 0; i < GPU_CLASSES; i++) {
        double gpus = strips_mean(&occupancy->strips, row * GPU_CLASSES + i, column, span);
        held += gpus;
        main_class = gpus > most ? (long)i : main_class;
        most = fmax(most, gpus);
    }
    long fullness = lround(held / occupancy->rows.items[row].gpus * (double)FULL);
    return DIGITS[main_class * (FULL + 1) + fullness];
}

static json_t *row_json(const Occupancy *occupancy, const Replay *replay, size_t index)
{
    const OccupancyRow *row = &occupancy->rows.items[index];
    const Node *nodes = replay->cluster->nodes.items;
    char cells[STRIP_COLUMNS + 1] = {0};
    Time span = replay_makespan(replay);
    for (size_t column = 0; column < strips_columns(&occupancy->strips, span); column++)
        cells[column] = cell_digit(occupancy, index, column, span);
    return json_pack("{sososIss}", "first", json_text(nodes[row->first_node].name), "last",
                     json_text(nodes[row->last_node].name), "gpu",
                     (json_int_t)(index - occupancy->row_of[row->first_node]), "cells", cells);
}

json_t *occupancy_json(Occupancy *occupancy, const Replay *replay)
{
    strips_reach(&occupancy->strips, replay_makespan(replay));
    json_t *rows = json_array();
    for (size_t row = 0; row < occupancy->rows.count; row++)
        rows = json_append(rows, row_json(occupancy, replay, row));
    return json_pack("{sosbso}", "step", json_time(occupancy->strips.step), "by_gpu",
                     occupancy->is_by_gpu, "rows", rows);
}
