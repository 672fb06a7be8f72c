/* The events that a scenario lists. */
#include <stdlib.h>

#include "sim/input/cluster/cluster_file.h"
#include "sim/input/scenario/parts.h"

/* By EventKind. */
static const char *const ACTIONS[] = {"cancel",  "drain", "down",     "resume",
                                      "reserve", "fail",  "register", NULL};

static bool read_reservation(ScenarioReading *reading, const Value *table, Event *event)
{
    Loader *loader = reading->loader;
    Cluster *cluster = &reading->scenario->cluster;
    Reservation reservation = {0};
    if (!reservation_toml_read(loader, cluster, table, event->at, &reservation))
        return false;
    reservation.is_from_event = true;
    reservation.nodes = cluster_node_set(cluster, loader->arena, &reservation.members);
    event->reservation = (uint32_t)cluster->reservations.count;
    return reservation.nodes &&
           cluster_add_reservation(cluster, loader, table->place, &reservation);
}

static bool read_registration(ScenarioReading *reading, const Value *table, Event *event)
{
    Loader *loader = reading->loader;
    const Cluster *cluster = &reading->scenario->cluster;
    event->cpus = event->memory = event->gpus = -1;
    if (table->kind != TOML_TABLE)
        return read_nodes(loader, table, cluster, &event->nodes);
    return read_keys(loader, table, KEYS("nodes", "cpus", "memory", "gpus"), NULL) &&
           read_required(loader, table, "nodes") &&
           read_nodes(loader, value_get(table, "nodes"), cluster, &event->nodes) &&
           read_integer(loader, value_get(table, "cpus"), 0, MAX_NODE_CPUS, &event->cpus) &&
           read_memory(loader, value_get(table, "memory"), &event->memory) &&
           read_integer(loader, value_get(table, "gpus"), 0, MAX_NODE_GPUS, &event->gpus);
}

/* Cancelling an array cancels each task, the last first, so that none is let in meanwhile. */
static bool add_event(Scenario *scenario, Event event)
{
    Watch watch = event.kind == EVENT_CANCEL ? scenario->watches.items[event.watch] : (Watch){0};
    if (watch.tasks == 0)
        return VECTOR_PUSH(&scenario->arena, &scenario->events, event);
    for (uint32_t array = event.watch; watch.tasks-- > 0; event.order++) {
        event.watch = array + 1 + watch.tasks * watch.task_stride;
        if (!VECTOR_PUSH(&scenario->arena, &scenario->events, event))
            return false;
    }
    return true;
}

static bool read_action(ScenarioReading *reading, const Value *action, Event *event)
{
    if (event->kind == EVENT_CANCEL)
        return scenario_watch(reading, action, &event->watch);
    if (event->kind == EVENT_REGISTER)
        return read_registration(reading, action, event);
    if (event->kind == EVENT_RESERVE)
        return read_reservation(reading, action, event);
    return read_nodes(reading->loader, action, &reading->scenario->cluster, &event->nodes);
}

static bool read_event(void *context, const Value *table)
{
    ScenarioReading *reading = context;
    Loader *loader = reading->loader;
    Event event = {.place = table->place, .order = reading->scenario->events.count};
    if (!read_keys(loader, table, KEYS("at", "reason"), ACTIONS) ||
        !read_string(loader, value_get(table, "reason"), &event.reason) ||
        !read_time(loader, value_get(table, "at"), &event.at))
        return false;
    const Value *action = NULL;
    for (EventKind kind = 0; ACTIONS[kind]; kind++) {
        const Value *given = value_get(table, ACTIONS[kind]);
        if (given && action)
            return FAIL(loader->error, given->place,
                        "an event does one thing; give '%s' an event of its own", given->key);
        action = given ? given : action;
        event.kind = given ? kind : event.kind;
    }
    if (!action)
        return FAIL(loader->error, table->place,
                    "this event does nothing; add a key such as 'cancel'");
    return read_action(reading, action, &event) && add_event(reading->scenario, event);
}

static int compare_events(const void *left, const void *right)
{
    const Event *a = left;
    const Event *b = right;
    return a->at != b->at ? compare_i64(a->at, b->at)
                          : compare_i64((int64_t)a->order, (int64_t)b->order);
}

bool scenario_read_events(ScenarioReading *reading, const Value *tables)
{
    Scenario *scenario = reading->scenario;
    if (!read_tables(reading->loader, tables, read_event, reading))
        return false;
    if (scenario->events.count > 1)
        qsort(scenario->events.items, scenario->events.count, sizeof(Event), compare_events);
    return true;
}
