#include "model/node_groups.h"

#include "model/hostlist.h"

const NodeList *node_groups_find(const NodeGroups *groups, Span name)
{
    uint32_t group = interner_find(&groups->names, name.start, name.length);
    return group == NONE ? NULL : &groups->members.items[group];
}

NodeList *node_groups_open(NodeGroups *groups, Arena *arena, const char *name)
{
    uint32_t group = interner_add(&groups->names, arena, name, span_of(name).length);
    if (group == NONE ||
        (group == groups->members.count && !VECTOR_PUSH(arena, &groups->members, (NodeList){0})))
        return NULL;
    return &groups->members.items[group];
}

bool node_groups_add(NodeGroups *groups, Arena *arena, const char *name, uint32_t node)
{
    NodeList *members = node_groups_open(groups, arena, name);
    return members && VECTOR_PUSH(arena, members, node);
}

bool node_groups_note(const NodeGroups *groups, const Cluster *cluster, Loader *loader, Place place,
                      const char *prefix)
{
    enum { LONGEST_LIST = 600 };
    Text list = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < groups->members.count; i++) {
        text_clear(&list);
        node_list_describe(&groups->members.items[i], cluster, &list);
        ok = NOTE(loader, place, "%.*s%s: %s%s", LONGEST_LIST, text_string(&list),
                  list.length > LONGEST_LIST ? "..." : "", prefix,
                  interner_string(&groups->names, i));
    }
    return text_free(&list) && ok;
}

void node_list_describe(const NodeList *nodes, const Cluster *cluster, Text *out)
{
    HostlistWriter writer = {.out = out};
    for (size_t i = 0; i < nodes->count; i++)
        hostlist_add(&writer, cluster->nodes.items[nodes->items[i]].name);
    hostlist_finish(&writer);
}
