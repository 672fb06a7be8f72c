#include "sim/input/sacct/columns.h"

#include "model/base/dates.h"
#include "model/base/units.h"
#include "sim/input/table.h"

static const Heading HEADINGS[] = {
    {"JobID", SACCT_JOB_ID, LOOKS_ID},
    {"JobIDRaw", SACCT_JOB_ID_RAW, LOOKS_ID},
    {"User", SACCT_USER, LOOKS_WORD},
    {"Partition", SACCT_PARTITION, LOOKS_LIST},
    {"Submit", SACCT_SUBMIT, LOOKS_DATE},
    {"Eligible", SACCT_ELIGIBLE, LOOKS_DATE},
    {"Start", SACCT_START, LOOKS_DATE},
    {"End", SACCT_END, LOOKS_DATE},
    {"Elapsed", SACCT_ELAPSED, LOOKS_NUMBER},
    {"ElapsedRaw", SACCT_ELAPSED_RAW, LOOKS_NUMBER},
    {"Timelimit", SACCT_LIMIT, LOOKS_NUMBER},
    {"TimelimitRaw", SACCT_LIMIT_RAW, LOOKS_NUMBER},
    {"NNodes", SACCT_NODES, LOOKS_NUMBER},
    {"AllocNodes", SACCT_NODES, LOOKS_NUMBER},
    {"ReqNodes", SACCT_REQ_NODES, LOOKS_NUMBER},
    {"NCPUS", SACCT_CPUS, LOOKS_NUMBER},
    {"AllocCPUS", SACCT_CPUS, LOOKS_NUMBER},
    {"ReqCPUS", SACCT_REQ_CPUS, LOOKS_NUMBER},
    {"ReqMem", SACCT_REQ_MEM, LOOKS_NUMBER},
    {"ReqTRES", SACCT_REQ_TRES, LOOKS_TRES},
    {"AllocTRES", SACCT_ALLOC_TRES, LOOKS_TRES},
    {"NodeList", SACCT_NODE_LIST, LOOKS_LIST},
    {"Constraints", SACCT_CONSTRAINTS, LOOKS_FEATURES},
    {"Reservation", SACCT_RESERVATION, LOOKS_WORD},
    {"State", SACCT_STATE, LOOKS_WORD},
    {"SubmitLine", SACCT_SUBMIT_LINE, LOOKS_LINES},

    {"Account", SACCT_UNREAD, LOOKS_WORD},
    {"AdminComment", SACCT_UNREAD, LOOKS_LINES},
    {"Comment", SACCT_UNREAD, LOOKS_LINES},
    {"ExitCode", SACCT_UNREAD, LOOKS_NUMBER},
    {"Extra", SACCT_UNREAD, LOOKS_LINES},
    {"JobName", SACCT_UNREAD, LOOKS_TEXT},
    {"Priority", SACCT_UNREAD, LOOKS_NUMBER},
    {"QOS", SACCT_UNREAD, LOOKS_WORD},
    {"StdErr", SACCT_UNREAD, LOOKS_TEXT},
    {"StdIn", SACCT_UNREAD, LOOKS_TEXT},
    {"StdOut", SACCT_UNREAD, LOOKS_TEXT},
    {"SystemComment", SACCT_UNREAD, LOOKS_LINES},
    {"WorkDir", SACCT_UNREAD, LOOKS_TEXT},
};

Heading sacct_heading(Span name)
{
    Span bare = {0};
    span_split(&name, "%", &bare);
    bare = span_trim(bare);
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        if (table_field_is(bare, HEADINGS[i].name))
            return HEADINGS[i];
    return (Heading){NULL, SACCT_UNREAD, bare.length > 0 ? LOOKS_LIST : LOOKS_EMPTY};
}

const char *sacct_column_name(SacctColumn column)
{
    size_t i = 0;
    while (HEADINGS[i].column != column)
        i++;
    return HEADINGS[i].name;
}

bool sacct_is_unset(Span field)
{
    return field.length == 0 ||
           (!is_digit(field.start[0]) &&
            (span_is(field, "None") || span_is(field, "Unknown") || span_is(field, "INVALID") ||
             span_is(field, "UNLIMITED") || span_is(field, "Partition_Limit")));
}

static bool is_date(Span field)
{
    Time time = 0;
    return sacct_is_unset(field) || parse_scaled(field, SECOND, MAX_TIME, &time) ||
           date_readings(field).orders != 0;
}

/* "27", "27_3", "27_[1-4,9%2]" or "8+0", and any of them with ".STEP". */
static bool is_id(Span field)
{
    size_t i = 0;
    int depth = 0;
    for (; i < field.length && field.start[i] != '.'; i++) {
        char c = field.start[i];
        depth += (c == '[') - (c == ']');
        if (!is_digit(c) && (i == 0 || !strchr(depth > 0 ? "[-,%:" : "_+]", c)))
            return false;
    }
    Span step = span_after(field, i);
    return i > 0 && !span_has(step, ',') && !span_has(step, '|');
}

/* No name comes twice, which is how two such lists side by side are told apart. */
static bool is_tres(Span field)
{
    enum { LONGEST_LIST = 16384 }; /* far above any real one, and short enough to search */
    if (field.length > LONGEST_LIST)
        return false;
    for (Span item; field.length > 0 && span_split(&field, ",", &item);) {
        Span name = {0};
        span_split(&item, "=", &name);
        if (!item.start || span_has(item, '|') || (field.start && field.length == 0))
            return false;
        Span later = field;
        for (Span other; span_split(&later, ",", &other);)
            if (other.length > name.length && memcmp(other.start, name.start, name.length + 1) == 0)
                return false;
    }
    return true;
}

static bool is_features(Span field)
{
    for (Span feature; field.length > 0 && span_split(&field, "|,", &feature);)
        if (feature.length == 0 || span_has(feature, ' ') || (field.start && field.length == 0))
            return false;
    return true;
}

bool sacct_looks_like(Span field, Looks looks)
{
    switch (looks) {
    case LOOKS_EMPTY:
        return field.length == 0;
    case LOOKS_ID:
        return is_id(field);
    case LOOKS_DATE:
        return is_date(field);
    case LOOKS_NUMBER:
        return sacct_is_unset(field) || is_digit(field.start[0]);
    case LOOKS_TRES:
        return is_tres(field);
    case LOOKS_FEATURES:
        return is_features(field);
    case LOOKS_WORD:
    case LOOKS_LIST:
        return looks == LOOKS_LIST || !span_has(field, '=');
    default:
        return true;
    }
}
