#include "bench/lister.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *lister_phrase(Lister *lister, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *text = length < 0 ? NULL : ARENA_NEW(lister->arena, char, (size_t)length + 1);
    va_start(values, format);
    lister->failed |= !text || vsnprintf(text, (size_t)length + 1, format, values) != length;
    va_end(values);
    return text ? text : "";
}

void lister_add(Lister *lister, Row row)
{
    const char *only = lister->options->only;
    if (!only || strstr(row.name, only))
        lister->failed |= !VECTOR_PUSH(lister->arena, lister->rows, row);
}

int64_t lister_scale(const Lister *lister, int64_t jobs)
{
    return max_i64(1, llround((double)jobs * lister->options->scale));
}

Work work_steady(const Lister *lister, int64_t jobs)
{
    return (Work){time_replay, WORKLOAD("steady"), .jobs = lister_scale(lister, jobs)};
}

Work work_with(Work work, const char *name, const char *value)
{
    size_t count = 0;
    while (work.settings[count].name)
        count++;
    work.settings[count] = (Setting){name, value};
    return work;
}

Work work_as(Task *task, Work work)
{
    work.task = task;
    return work;
}

Work work_on_nodes(Lister *lister, Work work, int nodes)
{
    return work_with(work, "set", lister_phrase(lister, "nodes.0.names='n[1-%d]'", nodes));
}

Work work_from_trace(Lister *lister, Work work, const char *name)
{
    work.trace = lister_phrase(lister, "%s/%s", lister->options->folder, name);
    return work;
}
