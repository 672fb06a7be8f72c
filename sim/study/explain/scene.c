#include "sim/study/explain/scene.h"

#include "sim/core/job_life.h"
#include "sim/json/values.h"
#include "sim/report/text/picture.h"

enum { MOST_PICTURES = 8 };

/* The nodes with the most free GPUs, most first, and the totals over all. */
typedef struct {
    uint32_t nodes[MOST_PICTURES + 1];
    uint32_t shown, count;
    int64_t gpus;
} Vacancies;

static uint32_t free_gpus_on(const Replay *replay, uint32_t node)
{
    const NodeState *state = state_node(&replay->state, node);
    return state->in_service ? bits_count(state->free_gpus, state->hardware->gpu_words) : 0;
}

static Vacancies find_vacancies(const Replay *replay, const Shape *shape)
{
    Vacancies vacancies = {0};
    FOR_EACH_BIT (node, shape->eligible, replay->cluster->node_words) {
        uint32_t free = free_gpus_on(replay, node);
        if (free == 0)
            continue;
        vacancies.count++;
        vacancies.gpus += free;
        uint32_t place = vacancies.shown;
        for (; place > 0 && free_gpus_on(replay, vacancies.nodes[place - 1]) < free; place--)
            vacancies.nodes[place] = vacancies.nodes[place - 1];
        vacancies.nodes[place] = node;
        vacancies.shown = min_u32(vacancies.shown + 1, MOST_PICTURES);
    }
    return vacancies;
}

static json_t *pictures_json(Replay *replay, const Vacancies *vacancies)
{
    Arena scratch = {0};
    Holders holders;
    json_t *pictures = holders_find(&holders, replay, &scratch) ? json_array() : NULL;
    Text picture = {0};
    for (uint32_t i = 0; pictures && i < vacancies->shown; i++) {
        uint32_t node = vacancies->nodes[i];
        text_clear(&picture);
        picture_node(&picture, &holders, node, NULL);
        pictures = json_append(
            pictures,
            json_pack("{sososo}", "node", json_text(replay->cluster->nodes.items[node].name),
                      "free_cpus", json_amount(node_free_cpus(state_node(&replay->state, node))),
                      "gpus", json_text(text_string(&picture))));
    }
    arena_free(&scratch);
    return json_if(pictures, text_free(&picture));
}

json_t *scene_json(Replay *replay, const Job *job)
{
    const Entry *own = &job->entries.items[0];
    const Entry *first = own;
    json_int_t ahead = 0;
    for (const Job *other = NULL; (other = jobs_next(&replay->jobs, other, JOB_PENDING));) {
        for (size_t i = 0; i < other->entries.count; i++) {
            const Entry *entry = &other->entries.items[i];
            if (entry->lane->line != own->lane->line || !key_precedes(entry->key, own->key))
                continue;
            ahead++;
            first = key_precedes(entry->key, first->key) ? entry : first;
        }
    }
    Vacancies vacancies =
        job->shape->least_gpus > 0 ? find_vacancies(replay, job->shape) : (Vacancies){0};
    return json_pack("{sososIsosIsIso}", "at", json_time(replay->now), "reason",
                     json_text(reason_name(job_reason(replay, job))), "jobs_ahead", ahead,
                     "first_in_line", json_text(first->job->spec.name), "free_gpus",
                     (json_int_t)vacancies.gpus, "nodes_with_free_gpus",
                     (json_int_t)vacancies.count, "pictures", pictures_json(replay, &vacancies));
}
