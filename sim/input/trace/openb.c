/* Alibaba's "openb" lists of nodes and pods (cluster-trace-gpu-v2023). */
#include <inttypes.h>
#include <string.h>

#include "model/base/units.h"
#include "sim/input/cluster/cluster_file.h"
#include "sim/input/trace/trace.h"

/* Both lists begin alike. A file must have those before MODEL, and for pods GPU_MILLI. */
typedef enum {
    NAME,
    CPU_MILLI,
    MEMORY,
    GPUS,
    MODEL,
    GPU_MILLI,
    CREATED,
    DELETED,
    SCHEDULED,
    COLUMN_COUNT
} Column;

static const char *const NODE_COLUMNS[] = {"sn", "cpu_milli", "memory_mib", "gpu", "model", NULL};
static const char *const POD_COLUMNS[] = {
    "name",      "cpu_milli",     "memory_mib",    "num_gpu",        "gpu_spec",
    "gpu_milli", "creation_time", "deletion_time", "scheduled_time", NULL};

typedef struct {
    Table table;
    Spelling spelling;
    const char *const *names;
    uint32_t field_of[COLUMN_COUNT]; /* or NONE */
    size_t width;
} List;

static bool has_header(Span text, const char *name, const char *gpus)
{
    return table_find_header(text, KEYS(name, "cpu_milli", "memory_mib", gpus)).known_columns >= 3;
}

static bool require(const List *list, Column column, const char *mend)
{
    return list->field_of[column] != NONE ||
           FAIL(list->table.loader->error, list->table.place, "the file has no column '%s'; %s",
                list->names[column], mend);
}

static bool add_column(List *list, uint32_t index)
{
    Loader *loader = list->table.loader;
    Span name = list->table.fields.items[index];
    Column column = NAME;
    while (list->names[column] && !table_field_is(name, list->names[column]))
        column++;
    bool has_counts = list->names[column] && column != NAME && column != MODEL;
    if (!spelling_add_column(&list->spelling, has_counts ? HOLDS_COUNTS : HOLDS_TEXT))
        return false;
    if (!list->names[column])
        return name.length == 0 || table_field_is(name, "qos") ||
               table_field_is(name, "pod_phase") ||
               NOTE(loader, list->table.place, "the unknown column '%.*s' is passed over",
                    SPAN_ARGS(name));
    if (list->field_of[column] != NONE)
        return FAIL(loader->error, list->table.place,
                    "the column '%s' is there twice; remove or rename one", list->names[column]);
    list->field_of[column] = index;
    return true;
}

static bool open_list(List *list, Lines *lines, Loader *loader, const InputFile *file)
{
    TableHeader header = table_find_header(file->text, list->names);
    list->spelling = spelling_begin(file, header, loader, DATES_SECONDS);
    for (Column column = NAME; column < COLUMN_COUNT; column++)
        list->field_of[column] = NONE;
    bool ok =
        table_open(&list->table, lines, loader, header) && table_next(&list->table) == ROW_READ;
    list->width = list->table.fields.count;
    for (uint32_t i = 0; ok && i < list->width; i++)
        ok = add_column(list, i);
    for (Column column = NAME; ok && column < MODEL; column++)
        ok = require(list, column, "add it");
    return ok;
}

static RowResult next_row(List *list)
{
    Table *table = &list->table;
    RowResult result = table_next(table);
    if (result != ROW_READ || table->fields.count == list->width)
        return result;
    error_set(table->loader->error, FAULT_INPUT, table->place,
              "the row has %zu field%s, but the header has %zu", table->fields.count,
              plural_ending(table->fields.count), list->width);
    return ROW_BAD;
}

static Span field(const List *list, Column column)
{
    return list->field_of[column] == NONE ? span_of("")
                                          : list->table.fields.items[list->field_of[column]];
}

static bool must_be(const List *list, Column column, const char *wanted)
{
    row_bad_field(list->table.loader->error, list->table.place, list->names[column],
                  field(list, column), wanted);
    return false;
}

static bool read_whole(List *list, Column column, int64_t least, int64_t most, int64_t *value)
{
    PlainNumber plain;
    TableCell cell = {list->table.place, list->names[column], field(list, column)};
    Span text = cell.text;
    if (!parse_digits(text, most, value) &&
        spelling_read_number(&list->spelling, &cell, plain, &text) != ROW_READ)
        return false;
    return (parse_count(text, most, value) && *value >= least) ||
           FAIL(list->table.loader->error, list->table.place,
                "%s is '%.*s', but must be a whole number from %" PRId64 " to %" PRId64,
                list->names[column], SPAN_ARGS(field(list, column)), least, most);
}

/* Neither a list of nodes nor a spreadsheet's sum. */
static bool is_node_name(const char *name)
{
    return name[0] != '\0' && name[strcspn(name, " \t\r\n,[")] == '\0' &&
           strcmp(name, "Total") != 0;
}

static bool check_utf8(const List *list, Column column, const char *name)
{
    return string_is_utf8(name) || must_be(list, column, "UTF-8; save the file as that");
}

static bool add_node(List *list, ClusterReading *reading)
{
    Loader *loader = reading->loader;
    int64_t millicpus = 0;
    int64_t gpus = 0;
    int64_t memory = 0;
    const char *name =
        arena_strndup(loader->arena, field(list, NAME).start, field(list, NAME).length);
    const char *model =
        arena_strndup(loader->arena, field(list, MODEL).start, field(list, MODEL).length);
    if (!name || !model || !(is_node_name(name) || must_be(list, NAME, "the name of one node")) ||
        !check_utf8(list, NAME, name) || !check_utf8(list, MODEL, model) ||
        !read_whole(list, CPU_MILLI, MILLI, (int64_t)MAX_NODE_CPUS * MILLI, &millicpus) ||
        !(millicpus % MILLI == 0 || must_be(list, CPU_MILLI, "a multiple of 1000")) ||
        !read_whole(list, MEMORY, 1, MAX_MEMORY, &memory) ||
        !read_whole(list, GPUS, 0, MAX_NODE_GPUS, &gpus) ||
        !(gres_name_is_plain(model) || must_be(list, MODEL, "a word with none of , : = | ;")))
        return false;
    Node node = {.weight = 1,
                 .hardware = cluster_file_plain_hardware(reading, (uint32_t)(millicpus / MILLI),
                                                         memory, (uint32_t)gpus, model)};
    return node.hardware &&
           cluster_add_nodes(reading->cluster, loader, list->table.place, name, &node);
}

static bool read_nodes_file(ClusterReading *reading, const InputFile *file)
{
    Lines lines = {0};
    List list = {.names = NODE_COLUMNS};
    bool ok = lines_open(&lines, file, reading->loader) &&
              open_list(&list, &lines, reading->loader, file);
    for (RowResult result; ok && (result = next_row(&list)) != ROW_END;)
        ok = result == ROW_READ && add_node(&list, reading);
    table_close(&list.table);
    lines_close(&lines);
    return ok;
}

static bool recognises_nodes(Span text)
{
    return has_header(text, "sn", "gpu");
}

const ClusterFormat OPENB_NODES_FORMAT = {.recognises = recognises_nodes, .read = read_nodes_file};

static bool recognises_pods(const Trace *trace)
{
    return !trace->columns && has_header(trace->file.text, "name", "num_gpu");
}

static bool open_pods(void *self, TraceReader *reader)
{
    List *list = self;
    list->names = POD_COLUMNS;
    bool ok = open_list(list, &reader->lines, &reader->loader, &reader->trace->file) &&
              require(list, GPU_MILLI, "add it");
    for (Column column = CREATED; ok && !reader->trace->is_timeless && column <= SCHEDULED;
         column++)
        ok =
            require(list, column, "without times, pods can only fill a cluster: set workload.fill");
    return ok;
}

static bool read_amounts(List *list, PlainRequest *request, int64_t *memory)
{
    int64_t millicpus = 0;
    int64_t gpus = 0;
    int64_t gpu_milli = 0;
    if (!read_whole(list, CPU_MILLI, 1, (int64_t)MAX_COUNT * MILLI, &millicpus) ||
        !read_whole(list, MEMORY, 0, MAX_MEMORY, memory) ||
        !read_whole(list, GPUS, 0, MAX_COUNT, &gpus) ||
        !read_whole(list, GPU_MILLI, gpus > 0, gpus > 0 ? MILLI : 0, &gpu_milli))
        return false;
    *request = (PlainRequest){
        .gpus = (uint32_t)gpus, .nodes = 1, .gpu_milli = (uint32_t)gpu_milli, .has_memory = true};
    plain_set_millicpus(request, millicpus);
    const char *wanted = plain_settle_gpu_milli(request);
    return !wanted || must_be(list, GPU_MILLI, wanted);
}

static bool read_times(List *list, JobSpec *job)
{
    int64_t created = 0;
    int64_t scheduled = 0;
    int64_t deleted = 0;
    if (!read_whole(list, CREATED, 0, MAX_TIME / SECOND, &created) ||
        !read_whole(list, SCHEDULED, 0, MAX_TIME / SECOND, &scheduled) ||
        !read_whole(list, DELETED, scheduled, MAX_TIME / SECOND, &deleted))
        return false;
    job->submit = created * SECOND;
    job->duration = (deleted - scheduled) * SECOND;
    return true;
}

static RowResult read_pod(void *self, TraceReader *reader)
{
    List *list = self;
    bool is_timed = !reader->trace->is_timeless;
    PlainRequest request = {0};
    RowResult result = next_row(list);
    if (result != ROW_READ)
        return result;
    if (is_timed && field(list, SCHEDULED).length == 0) {
        reader->skip_cause = "never-ran";
        return ROW_SKIPPED;
    }
    if (!read_amounts(list, &request, &reader->job.amounts.memory) ||
        (is_timed && !read_times(list, &reader->job)))
        return reader->loader.error->fault == FAULT_INPUT ? ROW_BAD : ROW_FAILED;
    if (!request_set_string(&reader->requests, &request.gpu_type, field(list, MODEL)))
        return ROW_FAILED;
    reader->job.request = request_from_plain(&reader->requests, &request);
    return trace_name_job(reader, field(list, NAME));
}

static void close_pods(void *self)
{
    table_close(&((List *)self)->table);
}

const TraceFormat OPENB_PODS_FORMAT = {.recognises = recognises_pods,
                                       .self_size = sizeof(List),
                                       .open = open_pods,
                                       .read = read_pod,
                                       .close = close_pods};
