/* scontrol's JSON form of nodes, which is turned into the records of the text form. */
#include <jansson.h>

#include "sim/input/json_file.h"
#include "sim/input/slurm/scontrol.h"

static const struct {
    const char *json, *text;
} NODE_FIELDS[] = {
    {"name", "NodeName"},
    {"cpus", "CPUTot"},
    {"sockets", "Sockets"},
    {"cores", "CoresPerSocket"},
    {"threads", "ThreadsPerCore"},
    {"specialized_cores", "CoreSpecCount"},
    {"specialized_cpus", "CpuSpecList"},
    {"real_memory", "RealMemory"},
    {"specialized_memory", "MemSpecLimit"},
    {"weight", "Weight"},
    {"features", "AvailableFeatures"},
    {"gres", "Gres"},
    {"gres_used", "GresUsed"},
    {"gres_chunks", "GresChunks"},
    {"state", "State"},
    {"reason", "Reason"},
    {"partitions", "Partitions"},
};

/* Versions differ in whether a list is an array. */
static void add_value(Text *text, const json_t *value)
{
    value = json_unwrap(value);
    if (!json_is_array(value))
        text_add_json_scalar(text, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        text_add(text, i > 0 ? "," : "");
        add_value(text, json_array_get(value, i));
    }
}

static bool add_record(Records *records, Loader *loader, Place place, const json_t *node)
{
    Record record = {0};
    Text value = {0};
    bool ok = json_string_length(json_object_get(node, "name")) > 0 ||
              FAIL(loader->error, place, "node number %zu has no name", records->count + 1);
    for (size_t i = 0; ok && i < COUNT_OF(NODE_FIELDS); i++) {
        text_clear(&value);
        add_value(&value, json_object_get(node, NODE_FIELDS[i].json));
        /* Older versions keep DRAIN and its like apart from the state. */
        if (span_is(span_of(NODE_FIELDS[i].json), "state") && value.length > 0) {
            text_add(&value, ",");
            add_value(&value, json_object_get(node, "state_flags"));
        }
        ok = value.length == 0 || record_add(&record, loader, place, span_of(NODE_FIELDS[i].text),
                                             span_of(text_string(&value)));
    }
    return text_free(&value) && ok && VECTOR_PUSH(loader->arena, records, record);
}

static bool read_file(ClusterReading *reading, const InputFile *file)
{
    Loader *loader = reading->loader;
    Place place = {file->path, 1};
    json_t *document = json_file_parse(file, loader->error);
    if (!document)
        return false;
    const json_t *nodes = json_object_get(document, "nodes");
    Records records = {0};
    bool ok =
        json_array_size(nodes) > 0 ||
        FAIL(loader->error, place,
             "this JSON has no nodes; give 'scontrol --json show node -d', and partitions and "
             "reservations as text");
    for (size_t i = 0; ok && i < json_array_size(nodes); i++)
        ok = add_record(&records, loader, place, json_array_get(nodes, i));
    json_decref(document);
    return ok && scontrol_add(reading, file, &records);
}

static bool recognises(Span text)
{
    text = span_trim(text);
    return span_take(&text, "{");
}

const ClusterFormat SCONTROL_JSON_FORMAT = {recognises, read_file};
