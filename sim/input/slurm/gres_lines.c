#include "sim/input/slurm/gres_lines.h"

#include <string.h>

#include "model/hostlist.h"
#include "sim/input/slurm/node_gres.h"

static bool read_gpu_count(GresLine *line, Loader *loader, const Record *record)
{
    const Field *files = record_get(record, "File|Files");
    const Field *count = record_get(record, "Count");
    uint32_t listed = files ? (uint32_t)hostlist_size(files->value) : 0;
    if (files && (listed == 0 || listed > MAX_NODE_GPUS))
        return field_must_be(loader, files, "up to 4096 files, such as /dev/nvidia[0-7]");
    line->gpus = files ? listed : 1;
    if (!field_count(loader, count, 0, MAX_NODE_GPUS, &line->gpus))
        return false;
    return !files || line->gpus == listed || field_must_be(loader, count, "the number of files");
}

/* Slurm starts despite a row that makes no sense, so this does too. */
static bool read_links(GresLine *line, Loader *loader, const Field *field)
{
    if (!field || field->value[0] == '\0')
        return true;
    if (!field_numbers(loader, field, &line->links))
        return false;
    uint32_t selves = 0;
    for (uint32_t i = 0; i < line->links.count; i++) {
        if (line->links.items[i] < -1 || line->links.items[i] > INT16_MAX)
            return field_must_be(loader, field,
                                 "counts from 0 to 32767, and -1 for the GPU itself");
        if (line->links.items[i] == -1) {
            line->column = i;
            selves++;
        }
    }
    if (line->gpus == 1 && selves == 1)
        return true;
    line->links.count = 0;
    return NOTE(loader, field->place,
                "Links are dropped; they need a line with one GPU, and one -1 for that GPU");
}

bool gres_line_read(GresLine *line, Loader *loader, const Record *record)
{
    static const char KEYS[] = "AutoDetect|ChunkOrder|ChunkSizes|Cores|Count|CPUs|File|Files|Flags|"
                               "Link|Links|MultipleFiles|Name|NodeName|Type";
    const Field *sizes = record_get(record, "ChunkSizes");
    *line = (GresLine){.place = record_head(record)->place,
                       .name = record_value(record, "Name"),
                       .type = record_value(record, "Type")};
    if (!record_check_keys(record, loader, KEYS) ||
        !chunk_layout_read(loader, sizes, record_get(record, "ChunkOrder"), &line->layout))
        return false;
    if (line->name[0] == '\0' && (sizes || !record_get(record, "AutoDetect")))
        return FAIL(loader->error, line->place, "this line names no resource; add Name=gpu");
    if (sizes && !record_get(record, "File|Files|MultipleFiles"))
        return FAIL(loader->error, line->place,
                    "ChunkSizes needs the devices; add File or MultipleFiles to this line");
    if (list_has(record_value(record, "Flags"), "explicit") &&
        !NOTE(loader, (Place){.file = line->place.file},
              "Flags=explicit is not modelled, so whole-node jobs get these devices too"))
        return false;
    if (!span_is(span_of(line->name), "gpu"))
        return !sizes || word_is_among(span_of(line->name), "mps|shard") ||
               NOTE(loader, line->place, "chunks are modelled only for GPUs");
    return read_gpu_count(line, loader, record) &&
           field_ranges(loader, record_get(record, "Cores|CPUs"), &line->cores) &&
           read_links(line, loader, record_get(record, "Link|Links"));
}

/* One node's GPUs, by index, as they are matched with lines. */
typedef struct {
    Loader *loader;
    Hardware *hardware;
    const GresLine **line_of; /* or NULL */
    uint32_t *column_of;      /* in the rows of links */
    const GresLine *first_line[MAX_DOMAINS];
    uint32_t matched[MAX_DOMAINS];
    uint32_t listed; /* GPUs in the lines so far, whether or not Gres= has them */
} Matching;

static bool numbers_equal(const Numbers *a, const Numbers *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

/* The domain of the line's type, or else the one without a type, which takes any. Or NONE. */
static uint32_t domain_for(const Hardware *hardware, const GresLine *line)
{
    uint32_t untyped = NONE;
    for (uint32_t i = 0; i < hardware->domain_count; i++) {
        if (span_is(span_of(line->type), hardware->domains[i].type))
            return i;
        if (hardware->domains[i].type[0] == '\0')
            untyped = i;
    }
    return untyped;
}

static bool match_line(Matching *matching, const GresLine *line, uint32_t index)
{
    Domain *domain = &matching->hardware->domains[index];
    const GresLine *first = matching->first_line[index] ? matching->first_line[index] : line;
    if (!numbers_equal(&first->layout.sizes, &line->layout.sizes) ||
        !numbers_equal(&first->layout.order, &line->layout.order))
        return FAIL(matching->loader->error, line->place,
                    "this line and line %u disagree on the chunks of one GPU type on a node; give "
                    "both the same ChunkSizes and ChunkOrder",
                    first->place.line);
    matching->first_line[index] = first;
    domain->layout = line->layout;
    for (uint32_t i = 0; i < line->gpus && matching->matched[index] < domain->count; i++) {
        uint32_t gpu = domain->first + matching->matched[index]++;
        matching->line_of[gpu] = line;
        matching->column_of[gpu] = line->links.count > 0 ? line->column : matching->listed + i;
    }
    return domain->type[0] != '\0' || line->type[0] == '\0' ||
           NOTE(matching->loader, (Place){line->place.file, 0},
                "Type=%.200s has no effect on nodes whose Gres= lacks it, as in Slurm", line->type);
}

static bool tie_to_socket(Matching *matching, uint32_t gpu)
{
    Hardware *hardware = matching->hardware;
    const GresLine *line = matching->line_of[gpu];
    uint32_t per_socket = hardware->cores_per_socket;
    if (line->cores.count == 0 || hardware->sockets == 1)
        return true;
    /* Numbers past the last core are those of second threads, which older files list too. */
    Word sockets = 0;
    for (size_t i = 0; hardware->sockets <= MAX_TRACKED_SOCKETS && i < line->cores.count; i += 2)
        for (int64_t socket = line->cores.items[i] / per_socket;
             socket <= line->cores.items[i + 1] / per_socket && socket < hardware->sockets;
             socket++)
            sockets |= (Word)1 << socket;
    if (word_count(sockets) != 1)
        return word_count(sockets) == hardware->sockets ||
               NOTE(matching->loader, line->place,
                    "these cores are not those of one socket, so their GPUs are tied to none");
    if (!hardware_draft_sockets(hardware, matching->loader->arena))
        return false;
    hardware->gpu_socket[gpu] = (int16_t)word_lowest(sockets);
    return true;
}

/* Columns are in the order of the devices, and indexes in that of the types in Gres=. */
static bool add_links(Matching *matching, uint32_t gpu)
{
    Loader *loader = matching->loader;
    Hardware *hardware = matching->hardware;
    const GresLine *line = matching->line_of[gpu];
    if (line->links.count == 0)
        return true;
    if (!hardware_draft_links(hardware, loader, line->place))
        return false;
    for (uint32_t other = 0; other < hardware->gpu_count; other++) {
        uint32_t column = matching->column_of[other];
        if (other == gpu || !matching->line_of[other] || column >= line->links.count)
            continue;
        if (column == line->column)
            return FAIL(loader->error, line->place,
                        "Links has its -1 in the column of the GPU on line %u; give each GPU a "
                        "column of its own",
                        matching->line_of[other]->place.line);
        hardware->links[gpu * hardware->gpu_count + other] = (int16_t)line->links.items[column];
    }
    if (line->layout.sizes.count > 0)
        return NOTE(loader, line->place, "Links are dropped, since this GPU has ChunkSizes");
    return line->links.count >= hardware->gpu_count ||
           NOTE(loader, line->place, "Links has %zu entries for %u GPUs; the rest count as 0",
                line->links.count, hardware->gpu_count);
}

static void mark_shared_resource(Hardware *hardware, const GresLine *line)
{
    for (uint32_t i = 0; i < hardware->counted_count; i++)
        if (counted_shares_gpus(&hardware->counted[i]) && line->layout.sizes.count > 0 &&
            span_is(span_of(line->name), hardware->counted[i].name))
            hardware->counted[i].chunk_sizes = line->layout.sizes;
}

bool gres_lines_apply(const GresLines *lines, Loader *loader, Hardware *draft, uint32_t *described)
{
    /* A file may have a line for each node, so only as much is cleared as this one needs. */
    const GresLine *line_of[MAX_NODE_GPUS];
    uint32_t column_of[MAX_NODE_GPUS];
    memset(line_of, 0, draft->gpu_count * sizeof(const GresLine *));
    memset(column_of, 0, draft->gpu_count * sizeof *column_of);
    Matching matching = {
        .loader = loader, .hardware = draft, .line_of = line_of, .column_of = column_of};
    for (size_t i = 0; i < lines->count; i++) {
        const GresLine *line = lines->items[i];
        uint32_t domain = line->gpus > 0 ? domain_for(draft, line) : NONE;
        if (domain != NONE && !match_line(&matching, line, domain))
            return false;
        mark_shared_resource(draft, line);
        matching.listed = min_u32(matching.listed + line->gpus, MAX_COUNT);
    }
    *described = 0;
    for (uint32_t gpu = 0; gpu < draft->gpu_count; gpu++) {
        if (matching.line_of[gpu] && !(tie_to_socket(&matching, gpu) && add_links(&matching, gpu)))
            return false;
        *described += matching.line_of[gpu] != NULL;
    }
    return true;
}
