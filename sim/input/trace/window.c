#include "sim/input/trace/window.h"

#include "model/base/dates.h"
#include "model/base/units.h"
#include "sim/input/values.h"

static bool read_bound(Loader *loader, const Value *value, Bound *bound)
{
    if (!value)
        return true;
    bound->place = value->place;
    if (value->kind == TOML_INTEGER || value->kind == TOML_REAL)
        return read_time(loader, value, &bound->time);
    bool is_string = value->kind == TOML_STRING || value->kind == TOML_DATE;
    bound->is_date = is_string && parse_date(span_of(value->string), &bound->time);
    return bound->is_date || (is_string && parse_time(span_of(value->string), &bound->time)) ||
           value_must_be(loader, value, "a time such as \"7d\", or a date such as 2026-03-01");
}

bool window_read(Window *window, Loader *loader, const Value *table)
{
    const Value *from = value_get(table, "from");
    const Value *to = value_get(table, "to");
    const Value *scale = value_get(table, "load_scale");
    const Value *any = from ? from : to;
    any = any ? any : scale;
    *window = (Window){.to.time = NEVER, .load_scale = 1};
    if (any && !value_get(table, "trace"))
        return FAIL(loader->error, any->place,
                    "'%s' applies to a trace, and there is none; a generator has 'jobs' and 'load'",
                    any->key);
    return read_bound(loader, from, &window->from) && read_bound(loader, to, &window->to) &&
           read_real(loader, scale, 0.001, 1000, &window->load_scale) &&
           (!to || window->from.is_date != window->to.is_date ||
            window->from.time < window->to.time || value_must_be(loader, to, "later than 'from'"));
}
