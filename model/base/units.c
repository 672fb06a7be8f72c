#include "model/base/units.h"

#include <inttypes.h>
#include <math.h>

/* Cuts the leading digits, and points if `with_points`, off `text`. */
static Span take_number(Span *text, bool with_points)
{
    Span number = {text->start, 0};
    while (number.length < text->length && (is_digit(text->start[number.length]) ||
                                            (with_points && text->start[number.length] == '.')))
        number.length++;
    *text = span_after(*text, number.length);
    return number;
}

bool parse_digits(Span text, int64_t most, int64_t *value)
{
    int64_t number = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.start[i]) || number >= INT64_MAX / 10)
            return false;
        number = number * 10 + (text.start[i] - '0');
    }
    if (text.length == 0 || number > most)
        return false;
    *value = number;
    return true;
}

/* strtod() would follow the locale's decimal point, and take "nan" and hexadecimal too. */
static bool parse_decimal(Span text, double *value)
{
    span_take(&text, "+");
    Span whole = take_number(&text, false);
    Span fraction = span_take(&text, ".") ? take_number(&text, false) : (Span){0};
    int64_t exponent = 0;
    if (span_take(&text, "e")) {
        bool is_negative = !span_take(&text, "+") && span_take(&text, "-");
        if (!parse_digits(take_number(&text, false), 99, &exponent))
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
    if (!parse_decimal(text, &number) || number > (double)most || number > floor(number))
        return false;
    *value = (int64_t)number;
    return true;
}

/* "D-H", "D-H:M", "D-H:M:S", "H:M:S", "M:S" or "M". */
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
        if (!parse_scaled(fields[i], UNITS[first_unit + i], MAX_TIME, &part))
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
    static const struct {
        const char *name;
        Time length;
    } UNITS[] = {{"ms", 1},     {"sec", SECOND}, {"s", SECOND}, {"min", MINUTE},
                 {"m", MINUTE}, {"h", HOUR},     {"d", DAY},    {"w", 7 * DAY}};
    *text = span_trim(*text);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (span_take(text, UNITS[i].name))
            return UNITS[i].length;
    return 0;
}

static bool parse_time_units(Span text, Time *time)
{
    Time total = 0;
    do {
        Span number = take_number(&text, true);
        Time unit = take_time_unit(&text);
        Time part = 0;
        if (unit == 0 || !parse_scaled(number, unit, MAX_TIME - total, &part))
            return false;
        total += part;
        text = span_trim(text);
    } while (text.length > 0);
    *time = total;
    return true;
}

bool parse_time(Span text, Time *time)
{
    /* A bare number that is too large for seconds is too large for the clock's minutes too. */
    return parse_scaled(text, SECOND, MAX_TIME, time) || parse_time_units(text, time) ||
           parse_clock(text, time);
}

bool parse_slurm_time(Span text, Time *time)
{
    if (span_is(text, "unlimited") || span_is(text, "infinite") || span_is(text, "-1")) {
        *time = NEVER;
        return true;
    }
    return parse_clock(text, time);
}

static bool take_field(Span *text, int64_t least, int64_t most, int64_t *value)
{
    return parse_digits(take_number(text, false), most, value) && *value >= least;
}

/* Days from 1970 to the first of a month. Years begin in March here, so leap days come last. */
static int64_t days_to_month(int64_t year, int64_t month)
{
    int64_t years = month <= 2 ? year - 1 : year;
    int64_t months = (month + 9) % 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 - 719468;
}

static bool take_day(Span *text, Time *time)
{
    int64_t year = 0;
    int64_t month = 0;
    int64_t day = 0;
    if (!take_field(text, 1900, 4000, &year) || !(span_take(text, "-") || span_take(text, "/")) ||
        !take_field(text, 1, 12, &month) || !(span_take(text, "-") || span_take(text, "/")))
        return false;
    int64_t first = days_to_month(year, month);
    if (!take_field(text, 1, days_to_month(year + month / 12, month % 12 + 1) - first, &day))
        return false;
    *time = (first + day - 1) * DAY;
    return true;
}

static bool take_time_of_day(Span *text, Time *time)
{
    int64_t hours = 0;
    int64_t minutes = 0;
    Time seconds = 0;
    if (!take_field(text, 0, 24, &hours) || !span_take(text, ":") ||
        !take_field(text, 0, 59, &minutes) ||
        (span_take(text, ":") &&
         !parse_scaled(take_number(text, true), SECOND, 61 * SECOND, &seconds)))
        return false;
    *text = span_trim(*text);
    if (hours <= 12 && span_take(text, "am"))
        hours %= 12;
    else if (hours <= 12 && span_take(text, "pm"))
        hours = hours % 12 + 12;
    *time = hours * HOUR + minutes * MINUTE + seconds;
    return true;
}

/* Nothing, "Z", "UTC", "+01", "+0100" or "+01:00". */
static bool parse_zone(Span text, Time *offset)
{
    text = span_trim(text);
    *offset = 0;
    if (text.length == 0 || span_is(text, "z") || span_is(text, "utc") || span_is(text, "gmt"))
        return true;
    bool is_west = span_take(&text, "-");
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!(is_west || span_take(&text, "+")) || text.length < 2 ||
        !parse_digits((Span){text.start, 2}, 14, &hours))
        return false;
    text = span_after(text, 2);
    span_take(&text, ":");
    if (text.length > 0 && !parse_digits(text, 59, &minutes))
        return false;
    *offset = (is_west ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return true;
}

bool parse_date(Span text, Time *time)
{
    Time day = 0;
    Time time_of_day = 0;
    Time offset = 0;
    if (!take_day(&text, &day))
        return false;
    if ((span_take(&text, "t") || span_take(&text, " ")) && !take_time_of_day(&text, &time_of_day))
        return false;
    if (!parse_zone(text, &offset))
        return false;
    *time = day + time_of_day - offset;
    return true;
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
    Span number = take_number(&text, true);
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
    Span number = take_number(&text, false);
    unsigned power = take_binary_prefix(&text);
    return text.length == 0 &&
           parse_scaled(number, (int64_t)1 << 10U * power, INT64_MAX / 4, count);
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
