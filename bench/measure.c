#include "bench/measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Preparing a row is not what is measured, so a short limit is not held against it. */
enum { PREPARING_LIMIT = 600 };

bool row_weighs(const Row *row)
{
    return row->figure == FIGURE_GROWTH || row->figure == FIGURE_PEAK;
}

static double figure_of(const Row *row, const Reading *subject, const Reading *base)
{
    const double tick = 1e-9; /* a time too short to see must not divide by zero */
    switch (row->figure) {
    case FIGURE_COST:
        return subject->amount / fmax(base->amount, tick);
    case FIGURE_GAIN:
        return base->amount / fmax(subject->amount, tick);
    case FIGURE_GROWTH:
        return (subject->amount - base->amount) / (subject->items - base->items);
    case FIGURE_PEAK:
        return subject->amount / 1e6;
    default:
        return subject->amount * 1e9;
    }
}

static double side_of(const Row *row, const Reading *reading)
{
    return row_weighs(row) ? reading->amount : reading->amount / fmax(reading->items, 1);
}

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static Spread spread_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return (Spread){(values[(count - 1) / 2] + values[count / 2]) / 2, values[0],
                    values[count - 1]};
}

/* The sides take turns to go first, so that a machine that drifts favours neither. */
static bool read_pair(const Row *row, int64_t limit, bool is_base_first, Reading *subject,
                      Reading *base, Error *error)
{
    *subject = *base = (Reading){0};
    for (int turn = 0; turn < 2 && !subject->is_over_limit && !base->is_over_limit; turn++) {
        bool is_base = is_base_first == (turn == 0);
        const Work *work = is_base ? &row->base : &row->subject;
        if (work->task && !work_run_apart(work, limit, is_base ? base : subject, error))
            return false;
    }
    return !row->must_agree || subject->is_over_limit || base->is_over_limit ||
           subject->answer == base->answer ||
           FAIL(error, NOWHERE, "the two sides gave different answers, so the ratio is void");
}

static bool meets_target(const Row *row, double figure)
{
    return row->figure == FIGURE_GAIN ? figure >= row->target : figure <= row->target;
}

/* A subject that was stopped has missed only if the time that it had is too much already. */
static const char *judge_stopped(const Row *row, int64_t limit, const Reading *subject,
                                 const Reading *base)
{
    if (!subject->is_over_limit || row_weighs(row) || base->amount == 0)
        return "unjudged";
    Reading at_least = {.amount = (double)limit};
    return row->must_run || !meets_target(row, figure_of(row, &at_least, base)) ? "missed"
                                                                                : "unjudged";
}

static bool repeat(const Row *row, const Options *options, Result *result, Error *error)
{
    double figures[MOST_REPEATS];
    double subjects[MOST_REPEATS];
    double bases[MOST_REPEATS];
    /* Peak memory hardly varies, and its runs are the longest. */
    size_t wanted = row_weighs(row) ? 1 : (size_t)options->repeats;
    for (size_t i = 0; i < wanted; i++) {
        Reading subject;
        Reading base;
        if (!read_pair(row, options->limit, i % 2 == 0, &subject, &base, error))
            return false;
        if (subject.is_over_limit || base.is_over_limit) {
            *result = (Result){.repeats = i,
                               .base = side_of(row, &base),
                               .is_over_limit = true,
                               .verdict = judge_stopped(row, options->limit, &subject, &base)};
            return true;
        }
        figures[i] = figure_of(row, &subject, &base);
        subjects[i] = side_of(row, &subject);
        bases[i] = side_of(row, &base);
    }
    *result = (Result){wanted, spread_of(figures, wanted), spread_of(subjects, wanted).median,
                       .base = spread_of(bases, wanted).median};
    result->verdict = row->must_run || meets_target(row, result->figure.median) ? "held" : "missed";
    return true;
}

static bool prepare(const Row *row, Error *error)
{
    const Work *steps[] = {&row->traces[0], &row->traces[1], &row->check};
    Reading reading = {0};
    for (size_t i = 0; i < COUNT_OF(steps) && !reading.is_over_limit; i++)
        if (steps[i]->task && !work_run_apart(steps[i], PREPARING_LIMIT, &reading, error))
            return false;
    return !reading.is_over_limit ||
           FAIL(error, NOWHERE, "the trace takes too long to prepare; lower the scale");
}

bool row_measure(const Row *row, const Options *options, Result *result, Error *error)
{
    bool ok = prepare(row, error) && repeat(row, options, result, error);
    for (size_t i = 0; i < COUNT_OF(row->traces); i++)
        if (row->traces[i].task)
            (void)remove(row->traces[i].trace); /* after a failure there may be none */
    if (row->target == 0 && !row->must_run)
        result->verdict = NULL;
    else if (options->scale < 1)
        result->verdict = "unjudged"; /* the targets are for the full sizes */
    return ok;
}
