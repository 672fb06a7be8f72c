#include "sim/input/sacct/resources.h"

#include "model/base/units.h"

RowResult sacct_bad_field(TraceReader *reader, const Account *account, SacctColumn column,
                          const char *wanted)
{
    const char *name = sacct_column_name(column);
    if (!account->is_cut[column])
        return trace_bad_field(reader, account->place, name, account->fields[column], wanted);
    error_set(reader->loader.error, FAULT_INPUT, account->place,
              "sacct cut %s short, to '%.*s'; run it with --parsable2, or with -o %s%%200", name,
              SPAN_ARGS(account->fields[column]), name);
    return ROW_BAD;
}

/* sacct shortens large counts as it does sizes: "2K", "1.50K". */
static bool parse_amount(Span text, int64_t *count)
{
    bool is_short = text.length > 0 && text.start[text.length - 1] == 'K';
    return is_short ? parse_scaled((Span){text.start, text.length - 1}, 1024, MAX_COUNT, count)
                    : parse_count(text, MAX_COUNT, count);
}

/* GPU memory and use are measures, not resources. */
static void add_other(OtherResources *others, Span type, Span value)
{
    Span name = {0};
    int64_t count = 0;
    span_split(&type, ":", &name);
    if (span_is(name, "gpumem") || span_is(name, "gpuutil"))
        return;
    OtherResource *other = others->items;
    while (other < others->items + others->count && !spans_equal(other->name, name))
        other++;
    bool is_read = other < others->items + MAX_KINDS &&
                   (parse_gres_count(value, &count) || parse_amount(value, &count));
    others->has_more |= !is_read;
    if (!is_read || count == 0)
        return;
    others->count += other == others->items + others->count;
    other->name = name;
    if (type.start) {
        other->type = other->typed == 0 ? type : (Span){0};
        other->typed += min_i64(count, INT64_MAX - other->typed);
    } else {
        other->total = count;
    }
}

static bool add_tres(Resources *resources, Span name, Span value, int64_t *typed_gpus)
{
    if (span_is(name, "cpu"))
        return parse_amount(value, &resources->cpus);
    if (span_is(name, "node"))
        return parse_amount(value, &resources->nodes);
    if (span_is(name, "mem"))
        return parse_memory(value, &resources->memory);
    if (span_is(name, "gres/gpu"))
        return parse_amount(value, &resources->gpus);
    if (!span_take(&name, "gres/gpu:")) {
        if (span_take(&name, "gres/"))
            add_other(&resources->others, name, value);
        return true;
    }
    int64_t count = 0;
    if (!parse_amount(value, &count))
        return false;
    *typed_gpus += count;
    if (count > 0 && resources->kinds < MAX_KINDS) {
        resources->typed[resources->kinds].type = name;
        resources->typed[resources->kinds++].count = count;
    }
    return *typed_gpus <= MAX_COUNT;
}

/* "gres/gpu" is the total, of which "gres/gpu:TYPE" is a part; a site may record only one. */
static bool parse_tres(Span text, Resources *resources)
{
    int64_t typed_gpus = 0;
    for (Span value; span_next_word(&text, ",", &value);) {
        Span name = {0};
        span_split(&value, "=", &name);
        if (!value.start || !add_tres(resources, name, value, &typed_gpus))
            return false;
    }
    resources->gpus = max_i64(resources->gpus, typed_gpus);
    int64_t kept = 0;
    for (uint32_t kind = 0; kind < resources->kinds; kind++)
        kept += resources->typed[kind].count;
    if (kept != resources->gpus)
        resources->kinds = 0;
    return true;
}

static bool fill_count(Span field, int64_t *count)
{
    return *count > 0 || field.length == 0 || parse_amount(field, count);
}

/* Before Slurm 21.08, ReqMem ends in 'c' or 'n', for each CPU or each node. */
static bool fill_memory(Span field, const Resources *given, Resources *asked)
{
    if (asked->memory > 0 || field.length == 0 || span_equals(field, "0?"))
        return true;
    char last = field.start[field.length - 1];
    int64_t times = 1;
    if (last == 'c')
        times = max_i64(given->cpus, asked->cpus);
    else if (last == 'n')
        times = max_i64(given->nodes, asked->nodes);
    field.length -= last == 'c' || last == 'n';
    if (!parse_memory(field, &asked->memory))
        return false;
    return !__builtin_mul_overflow(asked->memory, max_i64(times, 1), &asked->memory) &&
           asked->memory <= MAX_MEMORY;
}

/* Returns the column that is wrong, or SACCT_UNREAD. */
static SacctColumn read_both(const Account *account, Resources *asked, Resources *given)
{
    const Span *fields = account->fields;
    if (account->is_cut[SACCT_REQ_TRES] || !parse_tres(fields[SACCT_REQ_TRES], asked))
        return SACCT_REQ_TRES;
    if (account->is_cut[SACCT_ALLOC_TRES] || !parse_tres(fields[SACCT_ALLOC_TRES], given))
        return SACCT_ALLOC_TRES;
    int64_t *const counts[] = {&given->nodes, &asked->nodes, &given->cpus, &asked->cpus};
    for (SacctColumn column = SACCT_NODES; column <= SACCT_REQ_CPUS; column++)
        if (!fill_count(fields[column], counts[column - SACCT_NODES]))
            return column;
    return given->memory > 0 || fill_memory(fields[SACCT_REQ_MEM], given, asked) ? SACCT_UNREAD
                                                                                 : SACCT_REQ_MEM;
}

static int64_t either(int64_t first, int64_t second)
{
    return first > 0 ? first : second;
}

/*
 * What a job was given is what it kept from others, so that comes first. But the type of its GPUs
 * was chance unless it asked for one, and whole nodes may be of another size in the replay.
 */
static Resources reconcile(const Resources *asked, const Resources *given)
{
    bool is_on_more_nodes = asked->nodes > 0 && given->nodes > asked->nodes;
    bool is_exclusive = asked->gpus > 0 && given->gpus > asked->gpus && !is_on_more_nodes;
    Resources result = asked->gpus > 0 ? *asked : *given;
    if (is_on_more_nodes && given->gpus > result.gpus) {
        result.gpus = result.typed[0].count = given->gpus;
        result.kinds = result.kinds == 1;
    }
    const Resources *first = is_exclusive ? asked : given;
    const Resources *second = is_exclusive ? given : asked;
    result.is_exclusive = is_exclusive;
    result.counts_threads = given->cpus > 0 && !is_exclusive;
    result.nodes = either(given->nodes, asked->nodes);
    result.cpus = either(first->cpus, second->cpus);
    result.memory = either(first->memory, second->memory);
    return result;
}

/* The type of what a job was given was chance. */
static OtherResources settle_others(const Resources *resources, bool were_asked)
{
    OtherResources others = resources->others;
    for (OtherResource *other = others.items; other < others.items + others.count; other++) {
        other->per_node =
            divide_up(max_i64(other->total, other->typed), max_i64(resources->nodes, 1));
        if (!were_asked || other->typed < other->total)
            other->type = (Span){0};
    }
    return others;
}

RowResult sacct_read_resources(TraceReader *reader, const Account *account, Resources *resources)
{
    Resources asked = {0};
    Resources given = {0};
    SacctColumn wrong = read_both(account, &asked, &given);
    if (wrong >= SACCT_REQ_TRES && wrong != SACCT_UNREAD)
        return sacct_bad_field(reader, account, wrong, "a list such as cpu=8,gres/gpu=4,mem=64G");
    if (wrong != SACCT_UNREAD)
        return sacct_bad_field(reader, account, wrong,
                               wrong == SACCT_REQ_MEM ? "a size such as 64G or 2800Mc"
                                                      : "a whole number from 0 to 100000000");
    *resources = reconcile(&asked, &given);
    bool has_asked = account->fields[SACCT_REQ_TRES].length > 0;
    resources->others = settle_others(has_asked ? &asked : &given, has_asked);
    return ROW_READ;
}
