/* The records of scontrol show reservation. */
#include "model/base/dates.h"
#include "model/base/units.h"
#include "sim/input/slurm/site.h"

static bool read_date(Loader *loader, const Record *record, const char *key, Time *date)
{
    const Field *field = record_get(record, key);
    if (!field)
        return FAIL(loader->error, record_head(record)->place, "this reservation lacks its %s",
                    key);
    return parse_date(span_of(field->value), date) ||
           field_must_be(loader, field,
                         "a date such as 2026-03-01T08:00:00; unset SLURM_TIME_FORMAT");
}

static bool is_active(const Record *record)
{
    return list_has(record_value(record, "State"), "ACTIVE");
}

/*
 * The output does not say when it was taken. That was no earlier than the last start of an active
 * reservation; if none is active, the first start has to do.
 */
static bool find_origin(Site *site, const Records *records, Time *origin)
{
    const Field *anchor = NULL;
    bool has_active = false;
    bool has_inactive = false;
    for (size_t i = 0; i < records->count; i++) {
        const Record *record = &records->items[i];
        Time start = 0;
        if (!record_is(record, "ReservationName"))
            continue;
        if (!read_date(site->loader, record, "StartTime", &start))
            return false;
        if (is_active(record) ? !has_active || start > *origin
                              : !has_active && (!anchor || start < *origin)) {
            anchor = record_get(record, "StartTime");
            *origin = start;
        }
        has_active |= is_active(record);
        has_inactive |= !is_active(record);
    }
    return !has_inactive || !anchor ||
           NOTE(site->loader, anchor->place, "reservations count from %s as the start of the run",
                anchor->value);
}

static bool read_flags(Site *site, const Field *field, uint32_t *flags)
{
    static const char HARMLESS[] = "SPEC_NODES|ALL_NODES|PART_NODES|STATIC|USER_DELETE";
    Span rest = span_of(field ? field->value : "");
    for (Span word; field && span_next_word(&rest, ",", &word);) {
        uint32_t bit = 0;
        while (RESERVATION_FLAG_WORDS[bit] && !span_is(word, RESERVATION_FLAG_WORDS[bit]))
            bit++;
        if (RESERVATION_FLAG_WORDS[bit])
            *flags |= 1U << bit;
        else if (!word_is_among(word, HARMLESS) &&
                 !NOTE(site->loader, field->place, "the flag %.*s is not modelled",
                       SPAN_ARGS(word)))
            return false;
    }
    return true;
}

static bool add_reservation(Site *site, const Record *record, Time origin)
{
    Loader *loader = site->loader;
    const Field *name = record_head(record);
    Reservation reservation = {.name = name->value};
    if (!read_date(loader, record, "StartTime", &reservation.start) ||
        !read_date(loader, record, "EndTime", &reservation.end) ||
        !site_list_nodes(site, record_get(record, "Nodes"), &reservation.members, NULL) ||
        !read_flags(site, record_get(record, "Flags"), &reservation.flags))
        return false;
    reservation.start = max_i64(reservation.start - origin, 0);
    reservation.end -= origin;
    if (reservation.members.count == 0 || reservation.end <= reservation.start)
        return NOTE(loader, name->place, "reservation '%.200s' is passed over, since it %s",
                    name->value, reservation.members.count == 0 ? "holds no nodes" : "has ended");
    if (record_get(record, "CoreIDs") &&
        !NOTE(loader, name->place,
              "reserving single cores is not modelled, so '%.200s' takes its nodes whole",
              name->value))
        return false;
    return cluster_add_reservation(site->cluster, loader, name->place, &reservation);
}

bool site_add_reservations(Site *site, const Records *records)
{
    Time origin = 0;
    if (!find_origin(site, records, &origin))
        return false;
    for (size_t i = 0; i < records->count; i++)
        if (record_is(&records->items[i], "ReservationName") &&
            !add_reservation(site, &records->items[i], origin))
            return false;
    return true;
}
