/* Dates as programs, spreadsheets and people write them, as time since 1970. */
#ifndef CHUNKSIM_MODEL_BASE_DATES_H
#define CHUNKSIM_MODEL_BASE_DATES_H

#include "model/base/numbers.h"
#include "model/base/text.h"

typedef enum { DAY_FIRST, MONTH_FIRST, YEAR_FIRST, DATE_ORDERS } DateOrder;

enum { ANY_DATE_ORDER = (1U << DATE_ORDERS) - 1 };

/* What a text means in each order. A date that shows its own order means the same in all. */
typedef struct {
    uint32_t orders; /* a bit for each in which it is a date */
    Time times[DATE_ORDERS];
} DateReadings;

/*
 * Reads "2026-03-01T08:00:00", "1/3/2026 8:00 AM", "01.03.26" or "Sun, 1 March 2026", with or
 * without a time, seconds, a fraction or a zone.
 */
DateReadings date_readings(Span text);

/* Gives the time on which all the readings in one of the `orders` agree, if there is one. */
bool date_agreed(const DateReadings *readings, uint32_t orders, Time *time);

/* A date that can be read in only one way. */
bool parse_date(Span text, Time *time);

#endif
