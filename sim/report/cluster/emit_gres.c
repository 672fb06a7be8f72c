#include <inttypes.h>

#include "model/node_classes.h"
#include "sim/report/cluster/emit.h"

static void add_numbers(Text *out, const char *key, const Numbers *numbers)
{
    text_add(out, numbers->count > 0 ? key : "");
    numbers_describe(numbers, ",", out);
}

static int socket_of(const Hardware *hardware, uint32_t gpu)
{
    return hardware->gpu_socket ? hardware->gpu_socket[gpu] : NO_SOCKET;
}

/* Writes a line for the GPUs from `first` that can share one, and returns the GPU after them. */
static uint32_t add_gpu_line(Text *out, const Hardware *hardware, uint32_t first)
{
    const Domain *domain = hardware_domain_of(hardware, first);
    const ChunkLayout *layout = domain_written_layout(domain);
    bool has_links = hardware->links && !domain_is_chunked(domain);
    int socket = socket_of(hardware, first);
    uint32_t end = first + 1;
    while (!has_links && domain_has(domain, end) && socket_of(hardware, end) == socket)
        end++;

    text_printf(out, "Name=gpu%s", domain->type[0] != '\0' ? " Type=" : "");
    text_add_printable(out, domain->type);
    if (end == first + 1)
        text_printf(out, " File=/dev/nvidia%u", first);
    else
        text_printf(out, " File=/dev/nvidia[%u-%u]", first, end - 1);
    if (socket != NO_SOCKET)
        text_printf(out, " Cores=%u-%u", (uint32_t)socket * hardware->cores_per_socket,
                    (uint32_t)(socket + 1) * hardware->cores_per_socket - 1);
    for (uint32_t other = 0; has_links && other < hardware->gpu_count; other++)
        text_printf(out, "%s%d", other == 0 ? " Links=" : ",",
                    hardware->links[first * hardware->gpu_count + other]);
    add_numbers(out, " ChunkSizes=", &layout->sizes);
    add_numbers(out, " ChunkOrder=", &layout->order);
    text_add(out, "\n");
    return end;
}

/* The lines of one kind of node, without their NodeName. */
static void add_lines(Text *out, const Hardware *hardware)
{
    for (uint32_t gpu = 0; gpu < hardware->gpu_count;)
        gpu = add_gpu_line(out, hardware, gpu);
    for (uint32_t i = 0; i < hardware->counted_count; i++) {
        const Counted *counted = &hardware->counted[i];
        text_add(out, "Name=");
        text_add_printable(out, counted->name);
        text_printf(out, " Count=%" PRId64, counted->count);
        add_numbers(out, " File=/dev/nvidia0 ChunkSizes=", &counted->chunk_sizes);
        text_add(out, "\n");
    }
}

static bool group_by_lines(NodeClasses *groups, Arena *scratch, const Cluster *cluster)
{
    const char **lines_of_pool = ARENA_NEW(scratch, const char *, cluster->pools.count);
    if (!lines_of_pool)
        return false;
    for (size_t i = 0; i < cluster->pools.count; i++) {
        Text lines = {0};
        add_lines(&lines, cluster->pools.items[i].hardware);
        lines_of_pool[i] = text_keep(&lines, scratch);
        if (!lines_of_pool[i])
            return false;
    }
    for (uint32_t node = 0; node < cluster_node_count(cluster); node++)
        if (!node_classes_add(groups, scratch, lines_of_pool[cluster->nodes.items[node].pool],
                              node))
            return false;
    return true;
}

void emit_gres_conf(Text *out, const Cluster *cluster)
{
    Arena scratch = {0};
    NodeClasses groups = {0};
    out->failed |= !group_by_lines(&groups, &scratch, cluster);
    text_add(out, "# Device files are numbered by GPU index. Check them against the nodes' own.\n");
    for (uint32_t i = 0; i < groups.members.count; i++) {
        Text names = {0};
        node_list_describe(&groups.members.items[i], cluster, &names);
        Span rest = span_of(interner_string(&groups.names, i));
        for (Span line; span_next_line(&rest, &line);) {
            text_add(out, "NodeName=");
            text_add_printable(out, text_string(&names));
            text_add(out, " ");
            text_add_bytes(out, line.start, line.length);
            text_add(out, "\n");
        }
        out->failed |= !text_free(&names);
    }
    arena_free(&scratch);
}
