#include "model/base/dates.h"

#include "model/base/units.h"

enum { PARTS = 3, NO_PART = PARTS };

/* A date's words and numbers, before it is known which is the day. */
typedef struct {
    int64_t numbers[PARTS];
    size_t digits[PARTS]; /* 0 for a month's name */
    size_t count, named_month;
    bool has_points, has_clock;
    Time clock; /* since midnight in UTC */
} Parts;

static bool take_number(Span *text, int64_t most, int64_t *value)
{
    return parse_digits(span_take_while(text, is_digit), most, value);
}

static bool is_in_seconds(char c)
{
    return is_digit(c) || c == '.';
}

/* "Z", "UTC", "+01", "+0100", "+01:00" or "GMT+1", if there is one. */
static bool take_zone(Span *text, Time *offset)
{
    *text = span_trim(*text);
    if (span_take(text, "z"))
        return true;
    if (!span_take(text, "utc"))
        span_take(text, "gmt");
    bool is_west = span_take(text, "-");
    if (!is_west && !span_take(text, "+"))
        return true;
    Span digits = span_take_while(text, is_digit);
    bool is_joined = digits.length == 4;
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!parse_digits((Span){digits.start, is_joined ? 2 : digits.length}, 14, &hours) ||
        (is_joined ? !parse_digits(span_after(digits, 2), 59, &minutes)
                   : span_take(text, ":") && !take_number(text, 59, &minutes)))
        return false;
    *offset = (is_west ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return true;
}

/* What follows the colon after the hours. */
static bool take_clock(Span *text, int64_t hours, Parts *parts)
{
    int64_t minutes = 0;
    int64_t milliseconds = 0;
    Time seconds = 0;
    Time offset = 0;
    if (parts->has_clock || hours > 24 || !take_number(text, 59, &minutes) ||
        (span_take(text, ":") &&
         !parse_scaled(span_take_while(text, is_in_seconds), SECOND, 61 * SECOND, &seconds)))
        return false;
    Span fraction = *text;
    if (span_take(&fraction, ",") && fraction.length > 0 && is_digit(fraction.start[0])) {
        Span digits = span_take_while(&fraction, is_digit);
        for (size_t i = 0; i < 3; i++)
            milliseconds = milliseconds * 10 + (i < digits.length ? digits.start[i] - '0' : 0);
        *text = fraction;
    }
    *text = span_trim(*text);
    if (hours <= 12 && (span_take(text, "am") || span_take(text, "a.m.")))
        hours %= 12;
    else if (hours <= 12 && (span_take(text, "pm") || span_take(text, "p.m.")))
        hours = hours % 12 + 12;
    parts->has_clock = take_zone(text, &offset);
    parts->clock = hours * HOUR + minutes * MINUTE + seconds + milliseconds - offset;
    return parts->has_clock;
}

static bool add_part(Parts *parts, int64_t number, size_t digits)
{
    if (parts->count == PARTS)
        return false;
    parts->numbers[parts->count] = number;
    parts->digits[parts->count++] = digits;
    return true;
}

/* Whether a word is a name, or its first three letters or more. */
static bool abbreviates(Span word, const char *name)
{
    return word.length >= 3 && span_abbreviates(word, name);
}

static bool add_word(Parts *parts, Span word)
{
    static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    static const char *const FILLERS[] = {
        "t",  "z",      "utc",    "at",      "of",        "st",       "nd",     "rd",
        "th", "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};
    for (size_t i = 0; i < COUNT_OF(FILLERS); i++)
        if (span_is(word, FILLERS[i]) || abbreviates(word, FILLERS[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(MONTHS); i++) {
        if (parts->named_month == NO_PART && abbreviates(word, MONTHS[i])) {
            parts->named_month = parts->count;
            return add_part(parts, (int64_t)i + 1, 0);
        }
    }
    return false;
}

static bool is_gap(char c)
{
    return c == '-' || c == '/' || c == '.' || c == ',' || c == ' ';
}

static bool split_date(Span text, Parts *parts)
{
    while (text.length > 0) {
        Span digits = span_take_while(&text, is_digit);
        int64_t number = 0;
        if (digits.length == 0 ? !add_word(parts, span_take_while(&text, is_letter))
                               : !parse_digits(digits, 9999, &number))
            return false;
        if (digits.length > 0 && !(span_take(&text, ":") ? take_clock(&text, number, parts)
                                                         : add_part(parts, number, digits.length)))
            return false;
        Span gap = span_take_while(&text, is_gap);
        parts->has_points |= parts->count == 1 && gap.length > 0 && gap.start[0] == '.';
    }
    return parts->count == PARTS;
}

/* Days from 1970 to the first of a month. Years begin in March here, so leap days come last. */
static int64_t days_to_month(int64_t year, int64_t month)
{
    int64_t years = month <= 2 ? year - 1 : year;
    int64_t months = (month + 9) % 12;
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 - 719468;
}

static bool read_in_order(const Parts *parts, DateOrder order, Time *time)
{
    static const struct {
        size_t year, month, day;
    } PLACES[] = {[DAY_FIRST] = {2, 1, 0}, [MONTH_FIRST] = {2, 0, 1}, [YEAR_FIRST] = {0, 1, 2}};
    int64_t year = parts->numbers[PLACES[order].year];
    int64_t month = parts->numbers[PLACES[order].month];
    int64_t day = parts->numbers[PLACES[order].day];
    if (parts->digits[PLACES[order].year] == 2)
        year += year < 69 ? 2000 : 1900; /* as POSIX has it */
    if (year < 1900 || year > 4000 || month < 1 || month > 12 || day < 1)
        return false;
    int64_t days = days_to_month(year, month) + day - 1;
    *time = days * DAY + parts->clock;
    return days < days_to_month(year + month / 12, month % 12 + 1);
}

/* DATE_ORDERS if its form does not tell. Nobody puts the month first and points between. */
static DateOrder shown_order(const Parts *parts)
{
    if (parts->digits[0] == 4)
        return YEAR_FIRST;
    if (parts->named_month == 0)
        return MONTH_FIRST;
    return parts->named_month == 1 || parts->has_points ? DAY_FIRST : DATE_ORDERS;
}

DateReadings date_readings(Span text)
{
    DateReadings readings = {0};
    Parts parts = {.named_month = NO_PART};
    if (!split_date(text, &parts))
        return readings;
    DateOrder shown = shown_order(&parts);
    Time time = 0;
    if (shown != DATE_ORDERS)
        return read_in_order(&parts, shown, &time)
                   ? (DateReadings){ANY_DATE_ORDER, {time, time, time}}
                   : readings;
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        if (read_in_order(&parts, order, &readings.times[order]))
            readings.orders |= 1U << order;
    return readings;
}

bool date_agreed(const DateReadings *readings, uint32_t orders, Time *time)
{
    orders &= readings->orders;
    if (orders == 0)
        return false;
    Time first = readings->times[word_lowest(orders)];
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        if ((orders & 1U << order) && readings->times[order] != first)
            return false;
    *time = first;
    return true;
}

bool parse_date(Span text, Time *time)
{
    DateReadings readings = date_readings(text);
    return date_agreed(&readings, ANY_DATE_ORDER, time);
}
