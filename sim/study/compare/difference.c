#include "sim/study/compare/difference.h"

#include <math.h>

#include "model/base/arena.h"

void moments_add(Moments *moments, double value)
{
    double distance = value - moments->mean;
    moments->mean += distance / ++moments->count;
    moments->squares += distance * (value - moments->mean);
}

/* The 97.5th percentile of Student's t. Past the table, a series in 1/n gives four digits. */
static double t_percentile(uint32_t freedom)
{
    static const double TABLE[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706,
                                   2.4469,  2.3646, 2.3060, 2.2622, 2.2281};
    if (freedom <= COUNT_OF(TABLE))
        return TABLE[freedom - 1];
    double n = freedom;
    return 1.959964 + (2.372272 + (2.822499 + 2.555850 / n) / n) / n;
}

double moments_margin(const Moments *moments)
{
    if (moments->count < 2)
        return 0;
    return t_percentile(moments->count - 1) *
           sqrt(moments->squares / (moments->count - 1) / moments->count);
}

const char *difference_verdict(const Moments *differences, int better)
{
    double margin = moments_margin(differences);
    if (fabs(differences->mean) <= margin)
        return margin > 0 ? "no clear difference" : "same";
    if (better == 0)
        return differences->mean > 0 ? "higher" : "lower";
    return differences->mean * better > 0 ? "better" : "worse";
}
