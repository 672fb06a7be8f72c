#include "bench/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "sim/metrics/figures.h"

#define COLUMNS "%-36s %12s %13s %7s %-8s %9s %9s  %s\n"

static const char *const UNITS[] = {[FIGURE_COST] = "x cost",
                                    [FIGURE_GAIN] = "x speed",
                                    [FIGURE_GROWTH] = "B/job",
                                    [FIGURE_PEAK] = "MB",
                                    [FIGURE_TIME] = "ns"};

typedef struct {
    char text[48];
} Cell;

/* For three significant digits, with no exponent. */
static int decimals(double value)
{
    return (fabs(value) < 100) + (fabs(value) < 10);
}

static Cell amount_cell(double amount, const char *unit)
{
    Cell cell;
    (void)snprintf(cell.text, sizeof cell.text, "%.*f%s%s", decimals(amount), amount,
                   unit[0] == 'x' ? "" : " ", unit);
    return cell;
}

static Cell side_cell(const Row *row, double amount)
{
    static const char *const STEPS[] = {"s", "ms", "us", "ns"};
    if (amount == 0)
        return (Cell){""};
    if (row_weighs(row))
        return amount_cell(amount / 1e6, "MB");
    size_t step = 0;
    for (; amount < 1 && step + 1 < COUNT_OF(STEPS); step++)
        amount *= 1000;
    return amount_cell(amount, STEPS[step]);
}

void table_add_heading(Text *text, const Options *options)
{
    text_printf(text,
                "Medians of %" PRId64
                " repeats, at scale %g. The subject and the base are CPU time "
                "for one job, search,\ndecision or whole process, or else peak memory.\n\n" COLUMNS,
                options->repeats, options->scale, "row", "figure", "spread", "target", "",
                "subject", "base", "what");
}

void table_add_row(Text *text, const Row *row, const Result *result, const Options *options)
{
    Cell figure = amount_cell(result->figure.median, UNITS[row->figure]);
    Cell spread = {""};
    Cell target = {""};
    const Spread *range = &result->figure;
    if (result->is_over_limit)
        (void)snprintf(figure.text, sizeof figure.text, "over %" PRId64 " s", options->limit);
    else if (result->repeats > 1)
        (void)snprintf(spread.text, sizeof spread.text, "%.*f-%.*f", decimals(range->least),
                       range->least, decimals(range->most), range->most);
    if (row->target > 0)
        (void)snprintf(target.text, sizeof target.text, "%s %g",
                       row->figure == FIGURE_GAIN ? ">=" : "<=", row->target);
    text_printf(text, COLUMNS, row->name, figure.text, spread.text,
                row->must_run ? "runs" : target.text, result->verdict ? result->verdict : "",
                side_cell(row, result->subject).text, side_cell(row, result->base).text,
                row->about);
}

static json_t *number_if(bool is_known, double number)
{
    return is_known ? json_real(number) : json_null();
}

static json_t *side_json(const Row *row, const Work *work, double amount)
{
    if (!work->task)
        return json_null();
    return json_pack("{soso}", "count", work->jobs > 0 ? json_integer(work->jobs) : json_null(),
                     row_weighs(row) ? "peak_bytes" : "seconds_each",
                     number_if(amount > 0, amount));
}

json_t *table_row_json(const Row *row, const Result *result)
{
    bool is_known = !result->is_over_limit;
    bool is_gain = row->figure == FIGURE_GAIN;
    return json_pack("{so ss ss si so so so sb so so ss? so so}", "name", json_text(row->name),
                     "about", row->about, "unit", UNITS[row->figure], "repeats",
                     (int)result->repeats, "median", number_if(is_known, result->figure.median),
                     "least", number_if(is_known, result->figure.least), "most",
                     number_if(is_known, result->figure.most), "over_limit", result->is_over_limit,
                     "at_least", number_if(row->target > 0 && is_gain, row->target), "at_most",
                     number_if(row->target > 0 && !is_gain, row->target), "verdict",
                     result->verdict, "subject", side_json(row, &row->subject, result->subject),
                     "base", side_json(row, &row->base, result->base));
}
