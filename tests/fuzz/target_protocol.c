/*
 * Whatever an exec: allocator answers, the replay ends well or blames the allocator. This file
 * takes the place of sim/alloc/exec/child.c, so no command is ever run: each line of input is an
 * answer.
 */
#include "sim/alloc/exec/child.h"
#include "tests/fuzz/trial.h"

static Span answers; /* its `start` is NULL outside this target */

int child_start(Child *child, const char *command, const char *folder)
{
    HOLDS_FOR(answers.start, "a file alone runs no command");
    return 0;
}

ChildReply child_ask(Child *child, const Patience *patience, Span *answer)
{
    text_clear(&child->unsent);
    return span_next_line(&answers, answer) ? CHILD_ANSWERED : CHILD_GONE;
}

void child_stop(Child *child, Time grace)
{
    text_free(&child->unsent);
}

void fuzz_protocol(Fuzz *fuzz)
{
    static Scenario scenario;
    if (!scenario.document)
        trial_load_sample(&scenario,
                          &(Override){"--allocator", "scheduler.allocator", "exec:false", true});
    const Error *error = fuzz->loader.error;
    Run run;
    answers = fuzz->input;
    HOLDS_FOR(trial_replay(fuzz, &run, &scenario, NULL) || error->fault == FAULT_ALLOCATOR,
              error->text);
    run_free(&run);
    answers = (Span){0};
}
