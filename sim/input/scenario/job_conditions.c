#include "sim/input/scenario/job_conditions.h"

#include <string.h>

#include "model/base/dates.h"
#include "model/base/suggest.h"
#include "model/base/units.h"

static bool parse_delay(Span text, Time *delay)
{
    static const struct {
        const char *name;
        Time length;
    } UNITS[] = {{"seconds", SECOND},
                 {"minutes", MINUTE},
                 {"hours", HOUR},
                 {"days", DAY},
                 {"weeks", 7 * DAY}};
    Span unit = text;
    Span number = span_take_while(&unit, is_digit);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (unit.length <= strlen(UNITS[i].name) &&
            strncmp(UNITS[i].name, unit.start, unit.length) == 0)
            return parse_scaled(number, UNITS[i].length, MAX_TIME, delay);
    return parse_time(text, delay);
}

static bool parse_time_of_day(Span text, Time *time)
{
    static const struct {
        const char *name;
        Time hour;
    } NAMES[] = {{"midnight", 0}, {"tomorrow", 0}, {"elevenses", 11},
                 {"noon", 12},    {"fika", 15},    {"teatime", 16}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (span_is(text, NAMES[i].name)) {
            *time = NAMES[i].hour * HOUR;
            return true;
        }
    }
    char date[64] = "1970-01-01 ";
    size_t used = strlen(date);
    if (text.length >= sizeof date - used)
        return false;
    memcpy(date + used, text.start, text.length);
    return parse_date(span_of(date), time);
}

bool begin_parse(Span text, Time submit, Time *begin)
{
    Time time = 0;
    if (span_take(&text, "now")) {
        bool is_valid = text.length == 0 || (span_take(&text, "+") && parse_delay(text, &time));
        *begin = submit + time;
        return is_valid;
    }
    if (!parse_time_of_day(text, &time))
        return parse_time(text, begin);
    *begin = submit - submit % DAY + time;
    *begin += *begin < submit || span_is(text, "tomorrow") ? DAY : 0;
    return true;
}

/* "N", "N-M" or "N-M:STEP". */
static bool parse_task_range(Span text, int64_t *first, int64_t *last, int64_t *step)
{
    Span range = {0};
    Span from = {0};
    span_split(&text, ":", &range);
    span_split(&range, "-", &from);
    *step = 1;
    return parse_digits(from, MAX_ARRAY_INDEX, first) &&
           parse_digits(range.start ? range : from, MAX_ARRAY_INDEX, last) && *first <= *last &&
           (!text.start || (parse_digits(text, MAX_ARRAY_INDEX, step) && *step > 0));
}

bool array_parse(Loader *loader, Place place, Span text, Numbers *tasks, uint32_t *limit,
                 bool *is_valid)
{
    Span ranges = {0};
    int64_t most = 0;
    span_split(&text, "%", &ranges);
    *is_valid = !text.start || parse_digits(text, MAX_COUNT, &most);
    *limit = (uint32_t)most;
    for (Span range; *is_valid && span_split(&ranges, ",", &range);) {
        int64_t first = 0;
        int64_t last = -1;
        int64_t step = 1;
        *is_valid = parse_task_range(range, &first, &last, &step);
        for (int64_t task = first; *is_valid && task <= last; task += step) {
            if (tasks->count == MAX_ARRAY_TASKS)
                return FAIL(loader->error, place,
                            "an array can have at most %d tasks; use a trace for more",
                            MAX_ARRAY_TASKS);
            if (!VECTOR_PUSH(loader->arena, tasks, task))
                return false;
        }
    }
    return true;
}

static bool add_dependency(ScenarioReading *reading, Place place, Span name, DependencyKind kind,
                           Conditions *conditions)
{
    Dependency dependency = {.kind = kind};
    Span minutes = name;
    if (kind == AFTER_START)
        span_split(&minutes, "+", &name);
    if (kind == AFTER_START && minutes.start &&
        !parse_scaled(minutes, MINUTE, MAX_TIME, &dependency.delay))
        return FAIL(reading->loader->error, place, "'%.*s' is not a number of minutes",
                    SPAN_ARGS(minutes));
    return scenario_find_listed(reading, place, name, &dependency.watch, &dependency.members) &&
           VECTOR_PUSH(reading->loader->arena, &conditions->dependencies, dependency);
}

bool dependencies_parse(ScenarioReading *reading, Place place, Span text, Conditions *conditions)
{
    static const char *const KINDS[] = {[AFTER_START] = "after",
                                        [AFTER_END] = "afterany",
                                        [AFTER_SUCCESS] = "afterok",
                                        [AFTER_FAILURE] = "afternotok"};
    conditions->needs_any = memchr(text.start, '?', text.length) != NULL;
    if (conditions->needs_any && memchr(text.start, ',', text.length))
        return FAIL(reading->loader->error, place,
                    "a dependency joins its parts with ',' or with '?', not both");
    for (Span names; span_next_word(&text, ",?", &names);) {
        Span word = {0};
        DependencyKind kind = AFTER_START;
        span_split(&names, ":", &word);
        while (kind < COUNT_OF(KINDS) && !span_is(word, KINDS[kind]))
            kind++;
        if (kind == COUNT_OF(KINDS) || !names.start)
            return FAIL(reading->loader->error, place,
                        "the dependency '%.*s' is not modelled; write after, afterok, afterany or "
                        "afternotok, then :JOB",
                        SPAN_ARGS(word));
        for (Span name; span_split(&names, ":", &name);)
            if (!add_dependency(reading, place, name, kind, conditions))
                return false;
    }
    return true;
}
