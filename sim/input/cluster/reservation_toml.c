#include "sim/input/cluster/cluster_file.h"

static bool read_flags(Loader *loader, const Value *value, uint32_t *flags)
{
    const char *list = "";
    if (!value || !read_list(loader, value, &list))
        return !value;
    Span rest = span_of(list);
    for (Span word; span_next_word(&rest, ", ", &word);) {
        Value flag = {.kind = TOML_STRING,
                      .place = value->place,
                      .key = "flag",
                      .string = arena_strndup(loader->arena, word.start, word.length)};
        uint32_t bit = 0;
        if (!flag.string || !read_choice(loader, &flag, RESERVATION_FLAG_WORDS, &bit))
            return false;
        *flags |= 1U << bit;
    }
    return true;
}

bool reservation_toml_read(Loader *loader, const Cluster *cluster, const Value *table,
                           Time default_start, Reservation *reservation)
{
    Time duration = NEVER;
    *reservation = (Reservation){.start = default_start};
    if (!read_keys(loader, table, KEYS("name", "nodes", "start", "duration", "flags"), NULL) ||
        !read_required(loader, table, "name") || !read_required(loader, table, "nodes") ||
        !read_string(loader, value_get(table, "name"), &reservation->name) ||
        !read_nodes(loader, value_get(table, "nodes"), cluster, &reservation->members) ||
        !read_time(loader, value_get(table, "start"), &reservation->start) ||
        !read_limit(loader, value_get(table, "duration"), &duration) ||
        !read_flags(loader, value_get(table, "flags"), &reservation->flags))
        return false;
    reservation->end = time_after(reservation->start, duration);
    return duration > 0 || value_must_be(loader, value_get(table, "duration"), "above 0");
}

typedef struct {
    ClusterReading *reading;
    uint32_t overriding; /* the first so many reservations win over a table of the same name */
} Adder;

static bool add_reservation(void *context, const Value *table)
{
    const Adder *adder = context;
    Loader *loader = adder->reading->loader;
    Cluster *cluster = adder->reading->cluster;
    Reservation reservation;
    if (!reservation_toml_read(loader, cluster, table, 0, &reservation))
        return false;
    if (interner_find_string(&cluster->reservation_names, reservation.name) < adder->overriding)
        return NOTE(loader, table->place,
                    "reservation '%.200s' is passed over, since --cluster gives one of that name",
                    reservation.name);
    return cluster_add_reservation(cluster, loader, table->place, &reservation);
}

bool cluster_toml_read_reservations(ClusterReading *reading, const Value *document, bool gives_way)
{
    Adder adder = {reading, gives_way ? (uint32_t)reading->cluster->reservations.count : 0};
    return read_tables(reading->loader, value_get(document, "reservations"), add_reservation,
                       &adder);
}
