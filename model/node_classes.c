#include "model/node_classes.h"

#include "model/hostlist.h"

const NodeList *node_classes_find(const NodeClasses *classes, Span name)
{
    uint32_t members = interner_find(&classes->names, name.start, name.length);
    return members == NONE ? NULL : &classes->members.items[members];
}

NodeList *node_classes_open(NodeClasses *classes, Arena *arena, const char *name)
{
    uint32_t members = interner_add(&classes->names, arena, name, span_of(name).length);
    if (members == NONE || (members == classes->members.count &&
                            !VECTOR_PUSH(arena, &classes->members, (NodeList){0})))
        return NULL;
    return &classes->members.items[members];
}

bool node_classes_add(NodeClasses *classes, Arena *arena, const char *name, uint32_t node)
{
    NodeList *members = node_classes_open(classes, arena, name);
    return members && VECTOR_PUSH(arena, members, node);
}

bool node_classes_note(const NodeClasses *classes, const Cluster *cluster, Loader *loader,
                       Place place, const char *prefix)
{
    enum { LONGEST_LIST = 600 };
    Text list = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < classes->members.count; i++) {
        text_clear(&list);
        node_list_describe(&classes->members.items[i], cluster, &list);
        ok = NOTE(loader, place, "%.*s%s: %s%s", LONGEST_LIST, text_string(&list),
                  list.length > LONGEST_LIST ? "..." : "", prefix,
                  interner_string(&classes->names, i));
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
