#include "sim/study/tune/advice.h"

#include "model/base/units.h"
#include "sim/json/values.h"
#include "sim/json/writing.h"
#include "sim/report/text/grid.h"

/* The chunks of one size in a proposal. */
typedef struct {
    size_t size;
    int64_t links, links_in_device_order;
} Level;

static Level level_of(const Proposal *proposal, int64_t size)
{
    const LinkMatrix *matrix = &proposal->table.matrix;
    int64_t devices[MAX_LINKED_GPUS];
    for (uint32_t device = 0; device < matrix->count; device++)
        devices[device] = device;
    ChunkLayout tuned = {{&size, 1, 1}, proposal->layout.order};
    ChunkLayout plain = {tuned.sizes, {devices, matrix->count, matrix->count}};
    return (Level){(size_t)size, links_kept(matrix, &tuned), links_kept(matrix, &plain)};
}

static int64_t all_links(const Proposal *proposal)
{
    return level_of(proposal, proposal->table.matrix.count).links;
}

/* The devices of the chunk at a position, as a set. */
static void chunk_at(const Proposal *proposal, size_t first, size_t size, Word *devices)
{
    bits_clear(devices, bits_words(MAX_LINKED_GPUS));
    for (size_t position = first; position < first + size; position++)
        bits_add(devices, (uint32_t)proposal->layout.order.items[position]);
}

static void add_level_row(Grid *grid, const Proposal *proposal, Level level)
{
    const LinkMatrix *matrix = &proposal->table.matrix;
    text_printf(grid_cell(grid), "%zu", level.size);
    text_add_count(grid_cell(grid), level.links);
    text_add_count(grid_cell(grid), level.links_in_device_order);
    Text *cell = grid_cell(grid);
    for (size_t first = 0; first < matrix->count; first += level.size) {
        Word devices[MAX_LINKED_GPUS / WORD_BITS];
        chunk_at(proposal, first, level.size, devices);
        text_add(cell, first > 0 ? " {" : "{");
        text_add_bits(cell, devices, COUNT_OF(devices), ",");
        text_add(cell, "}:");
        text_add_count(cell, links_among(matrix, proposal->layout.order.items + first, level.size));
    }
    grid_end_row(grid);
}

static void add_proposal(Page *page, const Proposal *proposal)
{
    Text line = {0};
    proposal_add_gres_line(&line, proposal);
    page_add(page, TONE_STRONG, text_string(&line));
    page->text.failed |= !text_free(&line);
    text_add(&page->text, "\n\n");
    if (all_links(proposal) == 0) {
        text_add(&page->text, "No links are known between these GPUs, so they stay in order.\n");
        return;
    }
    Grid grid = {.alignment = "rrrl"};
    grid_add(&grid, "size\tlinks inside\tin device order\tchunks and their links");
    grid_end_row(&grid);
    for (size_t i = 0; i < proposal->layout.sizes.count; i++)
        if (proposal->layout.sizes.items[i] > 1)
            add_level_row(&grid, proposal, level_of(proposal, proposal->layout.sizes.items[i]));
    grid_finish(&grid, page, 1);
    if (proposal_is_exact(proposal))
        text_add(&page->text, "\nExact: no order keeps more links inside chunks of these sizes.\n");
    else
        text_printf(&page->text,
                    "\nHeuristic: with over %d GPUs, another order may keep more links.\n",
                    MAX_EXACT_DEVICES);
}

static void add_candidate_row(Grid *grid, size_t rank, const Candidate *candidate)
{
    text_printf(grid_cell(grid), "%zu", rank);
    Text *cell = grid_cell(grid);
    text_add(cell, candidate->sizes.count == 0 ? "no chunks" : "");
    numbers_describe(&candidate->sizes, ",", cell);
    text_add_count(grid_cell(grid), candidate->rejected);
    text_add_count(grid_cell(grid), candidate->never_started);
    text_add_count(grid_cell(grid), candidate->compared);
    if (candidate->compared > 0) {
        text_add_time(grid_cell(grid), candidate->mean_wait);
        text_add_time(grid_cell(grid), candidate->mean_wait_unchunked);
    }
    grid_end_row(grid);
}

static void add_ranking(Page *page, const Ranking *ranking)
{
    text_add(&page->text, "\nSizes for a workload of ");
    text_add_counted(&page->text, (double)ranking->submitted, "job");
    text_add(&page->text, ", by fewest jobs not started, then by least added wait:\n\n");
    Grid grid = {.alignment = "rlr"};
    grid_add(&grid, "rank\tsizes\trejected\tnever started\tcompared\tmean wait\twith no chunks");
    grid_end_row(&grid);
    for (size_t i = 0; i < ranking->candidates.count; i++)
        add_candidate_row(&grid, i + 1, &ranking->candidates.items[i]);
    grid_finish(&grid, page, 1);
    text_add(&page->text,
             "\nA row's two waits are means over its compared jobs: those that started both with\n"
             "its sizes and with no chunks. Rejected jobs leave room, which shortens waits.\n");
}

void advice_add_text(Page *page, const Advice *advice)
{
    for (size_t i = 0; i < advice->proposals.count; i++) {
        text_add(&page->text, i > 0 ? "\n" : "");
        add_proposal(page, &advice->proposals.items[i]);
    }
    if (advice->ranking.candidates.count > 0)
        add_ranking(page, &advice->ranking);
}

static json_t *level_json(const Proposal *proposal, Level level)
{
    const LinkMatrix *matrix = &proposal->table.matrix;
    json_t *chunks = json_array();
    for (size_t first = 0; first < matrix->count; first += level.size) {
        Word devices[MAX_LINKED_GPUS / WORD_BITS];
        chunk_at(proposal, first, level.size, devices);
        json_int_t links = links_among(matrix, proposal->layout.order.items + first, level.size);
        chunks =
            json_append(chunks, json_pack("{sosI}", "devices",
                                          json_bits(devices, COUNT_OF(devices)), "links", links));
    }
    return json_pack("{sIsIsIso}", "size", (json_int_t)level.size, "links", (json_int_t)level.links,
                     "links_in_device_order", (json_int_t)level.links_in_device_order, "chunks",
                     chunks);
}

static json_t *proposal_json(const Proposal *proposal)
{
    const ChunkLayout *layout = &proposal->layout;
    json_t *levels = json_array();
    for (size_t i = 0; i < layout->sizes.count; i++)
        levels =
            json_append(levels, level_json(proposal, level_of(proposal, layout->sizes.items[i])));
    Text line = {0};
    proposal_add_gres_line(&line, proposal);
    json_t *json =
        json_pack("{sosososososssIso}", "nodes", json_text(proposal->nodes), "type",
                  json_text(proposal->type[0] != '\0' ? proposal->type : NULL), "chunk_sizes",
                  json_numbers(&layout->sizes), "chunk_order", json_numbers(&layout->order),
                  "gres_conf", json_text(text_string(&line)), "method",
                  proposal_is_exact(proposal) ? "exact" : "heuristic", "links",
                  (json_int_t)all_links(proposal), "levels", levels);
    return json_if(json, text_free(&line));
}

static json_t *candidate_json(const Candidate *candidate)
{
    bool has_waits = candidate->compared > 0;
    return json_pack(
        "{sosIsIsIsoso}", "chunk_sizes", json_numbers(&candidate->sizes), "rejected",
        (json_int_t)candidate->rejected, "never_started", (json_int_t)candidate->never_started,
        "compared", (json_int_t)candidate->compared, "mean_wait",
        has_waits ? json_amount(candidate->mean_wait) : json_null(), "mean_wait_unchunked",
        has_waits ? json_amount(candidate->mean_wait_unchunked) : json_null());
}

void advice_add_json(Text *out, const Advice *advice)
{
    json_t *proposals = json_array();
    for (size_t i = 0; i < advice->proposals.count; i++)
        proposals = json_append(proposals, proposal_json(&advice->proposals.items[i]));
    json_t *ranking = json_array();
    for (size_t i = 0; i < advice->ranking.candidates.count; i++)
        ranking = json_append(ranking, candidate_json(&advice->ranking.candidates.items[i]));
    const ChunkLayout *first = &advice->proposals.items[0].layout;
    json_t *json =
        json_pack("{sisosososIso}", "version", 1, "chunk_sizes", json_numbers(&first->sizes),
                  "chunk_order", json_numbers(&first->order), "proposals", proposals, "jobs",
                  (json_int_t)advice->ranking.submitted, "ranking", ranking);
    text_add_json_document(out, json);
    json_decref(json);
}
