#include "model/base/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_digit_or_point(char c)
{
    return is_digit(c) || c == '.';
}

bool parse_many_digits(Span text, int64_t most, int64_t *value)
{
    int64_t number = 0;
    for (size_t i = 0; i < text.length; i++)
        if (!is_digit(text.start[i]) || __builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, text.start[i] - '0', &number))
            return false;
    if (text.length == 0 || number > most)
        return false;
    *value = number;
    return true;
}

/* strtod() would follow the locale's decimal point, and take "nan" and hexadecimal too. */
static bool parse_decimal(Span text, double *value)
{
    span_take(&text, "+");
    Span whole = span_take_while(&text, is_digit);
    Span fraction = span_take(&text, ".") ? span_take_while(&text, is_digit) : (Span){0};
    int64_t exponent = 0;
    if (span_take(&text, "e")) {
        bool is_negative = !span_take(&text, "+") && span_take(&text, "-");
        if (!parse_digits(span_take_while(&text, is_digit), 99, &exponent))
            return false;
        exponent = is_negative ? -exponent : exponent;
    }
    if (text.length > 0 || whole.length + fraction.length == 0 ||
        whole.length + fraction.length > 99)
        return false;

    double digits = 0;
    for (size_t i = 0; i < whole.length; i++)
        digits = digits * 10 + (whole.start[i] - '0');
    for (size_t i = 0; i < fraction.length; i++)
        digits = digits * 10 + (fraction.start[i] - '0');
    double power = (double)exponent - (double)fraction.length;
    *value = power < 0 ? digits / pow(10, -power) : digits * pow(10, power);
    return true;
}

bool parse_thousandths(Span text, int64_t most, int64_t *thousandths)
{
    static const int64_t UNITS[] = {0, 100, 10, 1};
    size_t decimals = 1;
    while (decimals < COUNT_OF(UNITS) && decimals < text.length &&
           text.start[text.length - 1 - decimals] != '.')
        decimals++;
    int64_t whole = 0;
    int64_t part = 0;
    if (decimals == COUNT_OF(UNITS) || decimals >= text.length ||
        !parse_digits((Span){text.start, text.length - 1 - decimals}, most - 1, &whole) ||
        !parse_digits(span_after(text, text.length - decimals), MILLI, &part))
        return false;
    *thousandths = whole * MILLI + part * UNITS[decimals];
    return true;
}

bool parse_scaled(Span text, int64_t scale, int64_t most, int64_t *value)
{
    int64_t whole = 0;
    if (parse_digits(text, most, &whole)) {
        int64_t product = 0;
        if (__builtin_mul_overflow(whole, scale, &product) || product > most)
            return false;
        *value = product;
        return true;
    }
    double number = 0;
    if (!parse_decimal(text, &number) || number * (double)scale > (double)most)
        return false;
    *value = llround(number * (double)scale);
    return true;
}

bool parse_count(Span text, int64_t most, int64_t *value)
{
    if (parse_digits(text, most, value))
        return true;
    double number = 0;
    if (!parse_decimal(text, &number) || number > fmin((double)most, 0x1p53) ||
        number > floor(number))
        return false;
    *value = (int64_t)number;
    return true;
}

/* "D-H", "D-H:M", "D-H:M:S", "H:M:S", "M:S" or "M". Only the last part may have a fraction. */
static bool parse_clock(Span text, Time *time)
{
    static const Time UNITS[] = {HOUR, MINUTE, SECOND};
    Time total = 0;
    Span days = {0};
    Span rest = text;
    span_split(&rest, "-", &days);
    bool has_days = rest.start != NULL;
    if (has_days && !parse_scaled(days, DAY, MAX_TIME, &total))
        return false;
    rest = has_days ? rest : text;

    Span fields[3];
    size_t count = 0;
    while (count < 3 && span_split(&rest, ":", &fields[count]))
        count++;
    size_t first_unit = has_days || count == 3 ? 0 : 1;
    for (size_t i = 0; i < count; i++) {
        Time part = 0;
        if ((i + 1 < count && memchr(fields[i].start, '.', fields[i].length)) ||
            !parse_scaled(fields[i], UNITS[first_unit + i], MAX_TIME, &part))
            return false;
        total += part;
    }
    if (rest.start || total > MAX_TIME)
        return false;
    *time = total;
    return true;
}

static Time take_time_unit(Span *text)
{
    /* Each may be cut short, and the first that fits is meant. ISO 8601 puts a T after days. */
    static const struct {
        const char *name;
        Time length;
    } UNITS[] = {{"hours", HOUR},  {"minutes", MINUTE}, {"seconds", SECOND}, {"days", DAY},
                 {"ms", 1},        {"weeks", 7 * DAY},  {"hrs", HOUR},       {"mins", MINUTE},
                 {"secs", SECOND}, {"dt", DAY}};
    *text = span_trim(*text);
    Span word = span_take_while(text, is_letter);
    for (size_t i = 0; word.length > 0 && i < COUNT_OF(UNITS); i++)
        if (span_abbreviates(word, UNITS[i].name))
            return UNITS[i].length;
    return 0;
}

/* "H:M:S" and no shorter form, added to `days`. */
static bool parse_clock_after(Span text, Time days, Time *time)
{
    size_t colons = 0;
    for (size_t i = 0; i < text.length; i++)
        colons += text.start[i] == ':';
    Time clock = 0;
    if (colons != 2 || !parse_clock(text, &clock) || clock >= DAY || days + clock > MAX_TIME)
        return false;
    *time = days + clock;
    return true;
}

static bool parse_time_units(Span text, Time *time)
{
    /* Before its T, the M of ISO 8601 is months, which have no one length. */
    bool is_before_t = !span_take(&text, "PT") && span_take(&text, "P");
    Time total = 0;
    do {
        Span number = span_take_while(&text, is_digit_or_point);
        Time unit = take_time_unit(&text);
        Time part = 0;
        if (unit == 0 || (is_before_t && unit < DAY) ||
            !parse_scaled(number, unit, MAX_TIME - total, &part))
            return false;
        is_before_t = false;
        total += part;
        span_take(&text, ",");
        text = span_trim(text);
        if (unit == DAY && parse_clock_after(text, total, time))
            return true;
    } while (text.length > 0);
    *time = total;
    return true;
}

/* "1.12:00:00", as .NET and PowerShell print a day and a half. */
static bool parse_time_span(Span text, Time *time)
{
    Time days = 0;
    return parse_scaled(span_take_while(&text, is_digit), DAY, MAX_TIME, &days) &&
           span_take(&text, ".") && parse_clock_after(text, days, time);
}

bool parse_time(Span text, Time *time)
{
    if (text.length > 0 && is_letter(text.start[text.length - 1]))
        return parse_time_units(text, time);
    /* A bare number that is too large for seconds is too large for the clock's minutes too. */
    return parse_scaled(text, SECOND, MAX_TIME, time) || parse_clock(text, time) ||
           parse_time_units(text, time) || parse_time_span(text, time);
}

bool parse_slurm_time(Span text, Time *time)
{
    if (span_is(text, "unlimited") || span_is(text, "infinite") || span_is(text, "-1")) {
        *time = NEVER;
        return true;
    }
    return parse_clock(text, time);
}

/* Cuts a prefix such as "G" off `text`, and returns its power of 1024, or 0 if there is none. */
static unsigned take_binary_prefix(Span *text)
{
    static const char *const PREFIXES[] = {"k", "m", "g", "t", "p"};
    for (unsigned i = 0; i < COUNT_OF(PREFIXES); i++)
        if (span_take(text, PREFIXES[i]))
            return i + 1;
    return 0;
}

bool parse_memory(Span text, int64_t *mebibytes)
{
    if (parse_count(text, MAX_MEMORY, mebibytes))
        return true;
    Span number = span_take_while(&text, is_digit_or_point);
    text = span_trim(text);
    unsigned power = take_binary_prefix(&text);
    if (power > 0) {
        span_take(&text, "i");
        span_take(&text, "b");
    }
    int64_t kibibytes_each = (int64_t)1 << 10U * (power > 0 ? power - 1 : 1);
    int64_t kibibytes = 0;
    if (text.length > 0 || !parse_scaled(number, kibibytes_each, MAX_MEMORY * 1024, &kibibytes))
        return false;
    *mebibytes = divide_up(kibibytes, 1024);
    return true;
}

bool parse_gres_count(Span text, int64_t *count)
{
    Span number = span_take_while(&text, is_digit);
    unsigned power = take_binary_prefix(&text);
    return text.length == 0 &&
           parse_scaled(number, (int64_t)1 << 10U * power, MAX_COUNTED_AMOUNT, count);
}

void text_add_time(Text *text, double seconds)
{
    if (seconds < 59.5) {
        text_printf(text, seconds < 10 ? "%.2gs" : "%.0fs", seconds < 0.001 ? 0 : seconds);
        return;
    }
    static const struct {
        double small;
        int64_t per_large, below;
        char large_name, small_name;
    } SCALES[] = {{1, 60, 60, 'm', 's'}, {60, 60, 48, 'h', 'm'}, {3600, 24, INT64_MAX, 'd', 'h'}};
    size_t i = 0;
    while (llround(seconds / SCALES[i].small) / SCALES[i].per_large >= SCALES[i].below)
        i++;
    int64_t smalls = llround(seconds / SCALES[i].small);
    text_printf(text, "%" PRId64 "%c", smalls / SCALES[i].per_large, SCALES[i].large_name);
    if (smalls % SCALES[i].per_large != 0)
        text_printf(text, "%" PRId64 "%c", smalls % SCALES[i].per_large, SCALES[i].small_name);
}

void text_add_bits(Text *text, const Word *set, uint32_t words, const char *separator)
{
    const char *before = "";
    FOR_EACH_BIT (bit, set, words) {
        text_add(text, before);
        text_add_number(text, bit);
        before = separator;
    }
}

void text_add_thousandths(Text *text, int64_t thousandths)
{
    text_add_number(text, (uint64_t)(thousandths / MILLI));
    char fraction[4] = ".";
    size_t length = 1;
    for (int64_t rest = thousandths % MILLI; rest > 0; rest = rest % 100 * 10)
        fraction[length++] = (char)('0' + rest / 100);
    if (length > 1)
        text_add_bytes(text, fraction, length);
}

void text_add_count(Text *text, int64_t count)
{
    int64_t group = 1;
    while (count / group >= 1000)
        group *= 1000;
    text_printf(text, "%" PRId64, count / group);
    while (group > 1) {
        group /= 1000;
        text_printf(text, ",%03" PRId64, count / group % 1000);
    }
}
