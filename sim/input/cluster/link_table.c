#include "sim/input/cluster/link_table.h"

#include "model/base/units.h"

#define COMMANDS "'nvidia-smi topo -m' or 'rocm-smi --shownodesbw'"

static bool read_nvlinks(Span cell, int64_t *links)
{
    static const char *const PCIE_PATHS[] = {"SYS", "SOC", "NODE", "PHB", "PXB", "PIX"};
    for (size_t i = 0; i < COUNT_OF(PCIE_PATHS); i++)
        if (span_is(cell, PCIE_PATHS[i]))
            return true;
    return span_take(&cell, "NV") && parse_digits(cell, INT16_MAX, links);
}

/* The least bandwidth is that of one link, and the most that of them all. */
static bool read_bandwidths(Span cell, int64_t *links)
{
    Span first = {0};
    int64_t least = 0;
    int64_t most = 0;
    if (!span_split(&cell, "-", &first) || !cell.start || !parse_digits(first, INT32_MAX, &least) ||
        !parse_digits(cell, INT32_MAX, &most))
        return false;
    *links = least > 0 ? most / least : 0;
    return *links * least == most && most >= least && *links <= INT16_MAX;
}

static bool read_link_type(Span cell, int64_t *links)
{
    *links = span_is(cell, "XGMI");
    return *links == 1 || span_is(cell, "PCIE");
}

typedef struct {
    const char *self;                        /* the cell where a GPU meets itself */
    bool (*read)(Span cell, int64_t *links); /* `*links` starts at 0 */
    const char *examples;
} Kind;

/* The most telling first. */
enum { NVLINKS, BANDWIDTHS, LINK_TYPES, KIND_COUNT };
static const Kind KINDS[KIND_COUNT] = {
    [NVLINKS] = {"X", read_nvlinks, "NV2, PIX or SYS"},
    [BANDWIDTHS] = {"N/A", read_bandwidths, "50000-200000 or 0-0"},
    [LINK_TYPES] = {"0", read_link_type, "XGMI or PCIE"},
};

typedef struct {
    Loader *loader;
    Span rest;
    Place place;
    LinkMatrix found[KIND_COUNT];
} Reading;

/* nvidia-smi underlines its header, and a paste may keep those codes but lose their escapes. */
static Span next_word(Span *line)
{
    for (Span word; span_next_word(line, " \t", &word);) {
        if (!span_take(&word, "[4m"))
            span_take(&word, "[0m");
        if (word.length > 0)
            return word;
    }
    return span_of("");
}

/* The 3 of "GPU3", or NONE. */
static uint32_t gpu_named(Span word)
{
    int64_t number = 0;
    return span_take(&word, "GPU") && parse_digits(word, MAX_COUNT, &number) ? (uint32_t)number
                                                                             : NONE;
}

/* Gives the next line that is not blank. */
static bool next_line(Reading *reading, Span *line)
{
    while (span_next_line(&reading->rest, line)) {
        reading->place.line++;
        if (span_trim(*line).length > 0)
            return true;
    }
    return false;
}

static bool next_row(Reading *reading, uint32_t gpu, Span *cells)
{
    return (next_line(reading, cells) && gpu_named(next_word(cells)) == gpu) ||
           FAIL(reading->loader->error, reading->place,
                "the row of GPU%u should come next; give the whole table, with its header and "
                "with no line wrapped",
                gpu);
}

/* NULL for rocm-smi's tables of weights, hops and access, which count no links. */
static const Kind *kind_of(Span first_row)
{
    Span self = next_word(&first_row);
    Span next = next_word(&first_row);
    if (span_is(self, "True") || (span_is(self, "0") && next.length > 0 && is_digit(next.start[0])))
        return NULL;
    for (const Kind *kind = KINDS + 1; kind < KINDS + KIND_COUNT; kind++)
        if (span_is(self, kind->self))
            return kind;
    return &KINDS[NVLINKS];
}

static bool read_row(Reading *reading, const Kind *kind, uint32_t gpu, Span cells)
{
    Error *error = reading->loader->error;
    LinkMatrix *matrix = &reading->found[kind - KINDS];
    for (uint32_t other = 0; other < matrix->count; other++) {
        Span cell = next_word(&cells);
        int64_t links = 0;
        if (cell.length == 0)
            return FAIL(error, reading->place,
                        "the row ends before the column of GPU%u; give the whole table, with no "
                        "line wrapped",
                        other);
        if (other == gpu ? !span_is(cell, kind->self) : !kind->read(cell, &links))
            return FAIL(
                error, reading->place,
                "'%.*s' in the column of GPU%u should be %s%s; give the output of " COMMANDS,
                SPAN_ARGS(cell), other, other == gpu ? "" : "like ",
                other == gpu ? kind->self : kind->examples);
        if (other < gpu && links != links_between(matrix, other, gpu))
            return FAIL(error, reading->place,
                        "the rows of GPU%u and GPU%u disagree on the links between them; copy the "
                        "table again",
                        other, gpu);
        matrix->links[gpu * matrix->count + other] = (uint16_t)links;
    }
    return true;
}

static bool begin_matrix(Reading *reading, LinkMatrix *matrix, Place place, uint32_t count)
{
    Loader *loader = reading->loader;
    if (matrix->links)
        return FAIL(loader->error, place, "this is a second table; give that of one node only");
    if (count > MAX_LINKED_GPUS)
        return FAIL(loader->error, place, "the table has %u GPUs, and the most is %d", count,
                    MAX_LINKED_GPUS);
    *matrix = (LinkMatrix){count, ARENA_NEW(loader->arena, uint16_t, (size_t)count * count)};
    return matrix->links != NULL;
}

/* Columns after those of the GPUs, such as network cards, are passed over. */
static bool read_table(Reading *reading, Span header)
{
    Place place = reading->place;
    uint32_t count = 0;
    while (gpu_named(next_word(&header)) == count)
        count++;
    if (count == 0)
        return FAIL(reading->loader->error, place,
                    "no header has a column for this GPU; give the whole table, with GPUs "
                    "numbered from 0");
    const Kind *kind = NULL;
    for (uint32_t gpu = 0; gpu < count; gpu++) {
        Span cells = {0};
        if (!next_row(reading, gpu, &cells))
            return false;
        kind = gpu == 0 ? kind_of(cells) : kind;
        if (kind && gpu == 0 && !begin_matrix(reading, &reading->found[kind - KINDS], place, count))
            return false;
        if (kind && !read_row(reading, kind, gpu, cells))
            return false;
    }
    return true;
}

bool link_table_read(LinkTable *table, Loader *loader, const InputFile *file)
{
    Reading reading = {.loader = loader, .rest = file->text, .place = {file->path, 0}};
    for (Span line; next_line(&reading, &line);) {
        Span words = line;
        if (gpu_named(next_word(&words)) != NONE && !read_table(&reading, line))
            return false;
    }
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        *table = (LinkTable){reading.found[kind], kind != NVLINKS};
        if (table->matrix.links)
            return kind != LINK_TYPES ||
                   NOTE(loader, (Place){file->path, 0},
                        "each XGMI counts as one link; 'rocm-smi --shownodesbw' has the numbers");
    }
    return FAIL(loader->error, (Place){file->path, 1},
                "there is no table of links; give the output of " COMMANDS);
}
