/* Waits, counted against fixed marks, and the few longest by name. */
#include <stdio.h>
#include <string.h>

#include "sim/json/values.h"
#include "sim/report/history/history_parts.h"

/* 0, and then four to each doubling: 1 s, 1.25 s, 1.5 s, 1.75 s, 2 s, 2.5 s, up to a century. */
static Time mark_at(uint32_t index)
{
    return index == 0 ? 0 : SECOND / 4 * (4 + (index - 1) % 4) * ((Time)1 << (index - 1) / 4);
}

static void rank(WaitHistory *waits, const Replay *replay, const Job *job, Time wait)
{
    LongWait *entry = &waits->longest[LONGEST_WAITS - 1];
    if (wait <= entry->wait)
        return;
    for (; entry > waits->longest && entry[-1].wait < wait; entry--)
        entry[0] = entry[-1];
    *entry = (LongWait){.gpus = job->placement.gpus,
                        .submit = job->spec.submit - replay->first_arrival,
                        .wait = wait};
    (void)snprintf(entry->name, sizeof entry->name, "%.*s%s", SHOWN_NAME, job->spec.name,
                   strlen(job->spec.name) > SHOWN_NAME ? "..." : "");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (job->waited[cause] > job->waited[entry->cause])
            entry->cause = cause;
}

void wait_history_add(WaitHistory *waits, const Replay *replay, const Job *job)
{
    Time wait = job->start - job->spec.submit;
    uint32_t passed = 0;
    while (passed < WAIT_MARKS && wait > mark_at(passed))
        passed++;
    waits->passed[size_class_of(job)][passed]++;
    rank(waits, replay, job, wait);
}

static json_t *class_json(const int64_t *passed)
{
    int64_t jobs = 0;
    for (uint32_t mark = 0; mark <= WAIT_MARKS; mark++)
        jobs += passed[mark];
    json_t *longer = json_array();
    int64_t left = jobs;
    for (uint32_t mark = 0; mark < WAIT_MARKS && left > 0; mark++) {
        left -= passed[mark];
        longer = json_append(longer, json_integer(left));
    }
    return json_pack("{sIso}", "jobs", (json_int_t)jobs, "longer", longer);
}

json_t *wait_history_json(const WaitHistory *waits)
{
    json_t *marks = json_array();
    for (uint32_t mark = 0; mark < WAIT_MARKS; mark++)
        marks = json_append(marks, json_time(mark_at(mark)));
    json_t *classes = json_array();
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        classes = json_append(classes, class_json(waits->passed[i]));
    json_t *longest = json_array();
    for (size_t i = 0; i < LONGEST_WAITS && waits->longest[i].wait > 0; i++) {
        const LongWait *entry = &waits->longest[i];
        longest = json_append(
            longest, json_pack("{sosIsososs}", "job", json_text(entry->name), "gpus",
                               (json_int_t)entry->gpus, "submit", json_time(entry->submit), "wait",
                               json_time(entry->wait), "cause", cause_name(entry->cause)));
    }
    return json_pack("{sososo}", "marks", marks, "by_class", classes, "longest", longest);
}
