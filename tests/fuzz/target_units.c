/* Counts, times, sizes and dates stay within their limits, and read the same when written back. */
#include "model/base/dates.h"
#include "model/base/units.h"
#include "tests/fuzz/harness.h"

static void check_time(Time time)
{
    Text text = {0};
    Time again = 0;
    HOLDS(time >= 0 && time <= MAX_TIME);
    text_add_thousandths(&text, time);
    HOLDS_FOR(parse_time(span_of(text_string(&text)), &again) && again == time, text_string(&text));
    text_free(&text);
}

static void check_numbers(Span text)
{
    int64_t value = 0;
    int64_t other = 0;
    if (parse_digits(text, MAX_COUNT, &value)) {
        HOLDS(parse_count(text, MAX_COUNT, &other) && other == value);
        HOLDS(parse_memory(text, &other) && other == value);
        HOLDS(parse_gres_count(text, &other) && other == value);
    }
    if (parse_count(text, MAX_COUNT, &value)) {
        HOLDS(value >= 0 && value <= MAX_COUNT);
        HOLDS(parse_scaled(text, 1, MAX_COUNT, &other) && other == value);
    }
    if (parse_scaled(text, MILLI, MAX_TIME, &value))
        check_time(value);
    HOLDS(!parse_memory(text, &value) || (value >= 0 && value <= MAX_MEMORY));
    HOLDS(!parse_gres_count(text, &value) || value >= 0);
}

static void check_date(Span text)
{
    Time time = 0;
    DateReadings readings = date_readings(text);
    bool is_date = parse_date(text, &time);
    HOLDS(!is_date || readings.orders != 0);
    for (DateOrder order = 0; is_date && order < DATE_ORDERS; order++)
        HOLDS(!(readings.orders & 1U << order) || readings.times[order] == time);
}

void fuzz_units(Fuzz *fuzz)
{
    /* With no terminator, so that the sanitizer sees a parser that reads past its span. */
    Span text = {arena_copy(fuzz->loader.arena, fuzz->input.start, fuzz->input.length, 1),
                 fuzz->input.length};
    Time time = 0;
    HOLDS(text.start);
    check_numbers(text);
    check_date(text);
    if (parse_time(text, &time))
        check_time(time);
    if (parse_slurm_time(text, &time) && time != NEVER)
        check_time(time);
}
