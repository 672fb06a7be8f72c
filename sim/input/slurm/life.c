/* The keys of slurm.conf that are about node health and power saving. */
#include "model/base/units.h"
#include "sim/input/slurm/site.h"

bool site_read_fast_schedule(Site *site, const Field *field)
{
    uint32_t trust = 0;
    if (!field_count(site->loader, field, 0, TRUST_CONFIGURATION, &trust))
        return false;
    site->reading->policy->trust = (Trust)trust;
    return NOTE(site->loader, field->place,
                "FastSchedule is honoured, though today's Slurm no longer has it");
}

bool site_read_slurmd_parameters(Site *site, const Field *field)
{
    if (list_has(field->value, "config_overrides"))
        site->reading->policy->trust = TRUST_CONFIGURATION;
    return true;
}

bool site_read_return_to_service(Site *site, const Field *field)
{
    uint32_t comeback = 0;
    bool ok = field_count(site->loader, field, 0, RETURN_ALWAYS, &comeback);
    site->reading->policy->comeback = (Comeback)comeback;
    return ok;
}

/* "NODES", or "NODES:COUNT" for the first so many of them. */
static bool keep_powered(Site *site, const Field *field, Span names, int64_t count)
{
    Field part = *field;
    NodeList nodes = {0};
    Strings unknown = {0};
    part.value = arena_strndup(site->loader->arena, names.start, names.length);
    if (!part.value || !site_list_nodes(site, &part, &nodes, &unknown))
        return false;
    for (size_t i = 0; i < nodes.count && (int64_t)i < count; i++)
        site->cluster->nodes.items[nodes.items[i]].is_cloud = false;
    return unknown.count == 0 ||
           NOTE(site->loader, field->place, "%s names unknown nodes, such as '%.200s'", field->key,
                unknown.items[0]);
}

static bool read_exempt_nodes(Site *site, const Field *field)
{
    if (!field)
        return true;
    Span rest = span_of(field->value);
    for (Span names; span_next_word(&rest, ":", &names);) {
        Span digits = {0};
        int64_t count = MAX_NODES;
        if (span_split(&rest, ",", &digits) && !parse_digits(digits, MAX_NODES, &count))
            return field_must_be(site->loader, field, "hostlists, each with or without :COUNT");
        if (!keep_powered(site, field, names, count))
            return false;
    }
    return true;
}

static void read_exempt_partitions(Cluster *cluster, const char *list)
{
    Span rest = span_of(list);
    for (Span name; span_next_word(&rest, ",", &name);) {
        uint32_t partition = cluster_find_partition(cluster, name);
        const NodeList *members =
            partition == NONE ? NULL : &cluster->partitions.items[partition].members;
        for (size_t i = 0; members && i < members->count; i++)
            cluster->nodes.items[members->items[i]].is_cloud = false;
    }
}

bool site_apply_power_saving(Site *site)
{
    const Field *idle = record_get(&site->settings, "SuspendTime");
    Time *suspend_time = &site->reading->policy->suspend_time;
    *suspend_time = NEVER;
    if (idle && !word_is_among(span_of(idle->value), "-1|INFINITE|UNLIMITED|NONE") &&
        !parse_scaled(span_of(idle->value), SECOND, MAX_TIME, suspend_time))
        return field_must_be(site->loader, idle, "seconds, or INFINITE");
    read_exempt_partitions(site->cluster, record_value(&site->settings, "SuspendExcParts"));
    return read_exempt_nodes(site, record_get(&site->settings, "SuspendExcNodes"));
}
