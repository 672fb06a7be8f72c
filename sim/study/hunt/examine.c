#include "sim/study/hunt/examine.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "sim/study/run.h"

/* What one replay showed. It is plain bytes, so that it can come through a pipe. */
typedef struct {
    Finding finding;
    Time starts[SPECIMEN_JOBS];
} Showing;

static void note_start(void *self, Replay *replay, Job *job)
{
    ((Showing *)self)->starts[job->id] = replay->now;
}

static void look_for_refusal(void *self, Replay *replay, Job *no_job)
{
    Finding *finding = &((Showing *)self)->finding;
    const Job *job = finding->kind == FOUND_NOTHING ? placer_find_refused(replay) : NULL;
    if (job)
        *finding = (Finding){.kind = FOUND_REFUSAL, .job = (uint32_t)job->id, .at = replay->now};
}

static void replay_here(const ScenarioInputs *inputs, Showing *showing)
{
    static const Observer WITNESS = {
        .at = {[JOB_STARTING] = note_start, [INSTANT_SETTLED] = look_for_refusal}};
    Error error = ERROR_INIT;
    Scenario scenario;
    Run run = {0};
    RunOptions options = {.observers = &(BoundObserver){&WITNESS, showing}, .observer_count = 1};
    bool is_loaded = scenario_load(&scenario, inputs, &error);
    if (!is_loaded || !run_scenario(&run, &scenario, &options, &error))
        showing->finding = (Finding){
            .kind = is_loaded && error.fault == FAULT_ALLOCATOR ? FOUND_FAULT : FOUND_ERROR,
            .error = error};
    run_free(&run);
    scenario_free(&scenario);
}

/* In the child, every way of going wrong simply ends the process. */
static void replay_and_report(ScenarioInputs inputs, Showing *showing, int pipe_end)
{
    static const int FATAL[] = {SIGSEGV, SIGBUS,  SIGFPE, SIGILL, SIGABRT,
                                SIGTRAP, SIGALRM, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(FATAL); i++)
        (void)signal(FATAL[i], SIG_DFL);
    json_set_alloc_funcs(malloc, free); /* the caller's may end it, and the plug-in be blamed */
    inputs.terms.watcher = NULL;
    alarm((unsigned)min_i64(divide_up(inputs.terms.timeout, SECOND), INT32_MAX));
    replay_here(&inputs, showing);
    _exit(write(pipe_end, showing, sizeof *showing) == sizeof *showing ? 0 : 1);
}

static void describe_death(int status, Finding *finding)
{
    finding->kind = FOUND_FAULT;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        error_set(&finding->error, FAULT_ALLOCATOR, NOWHERE, "the allocator hung");
    else if (WIFSIGNALED(status))
        error_set(&finding->error, FAULT_ALLOCATOR, NOWHERE, "the allocator crashed with signal %d",
                  WTERMSIG(status));
    else
        error_set(&finding->error, FAULT_ALLOCATOR, NOWHERE,
                  "the allocator ended the process with status %d", WEXITSTATUS(status));
}

static void replay_apart(const ScenarioInputs *inputs, Showing *showing)
{
    int ends[2] = {-1, -1};
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0)
        replay_and_report(*inputs, showing, ends[1]);
    if (child < 0) {
        showing->finding.kind = FOUND_ERROR;
        error_set(&showing->finding.error, FAULT_SYSTEM, NOWHERE, "cannot start a process: %s",
                  uv_strerror(uv_translate_sys_error(errno)));
    }
    int status = 0;
    close(ends[1]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (child > 0 && read(ends[0], showing, sizeof *showing) != sizeof *showing)
        describe_death(status, &showing->finding);
    close(ends[0]);
}

static void replay_as(const Contestant *contestant, const char *text, Showing *showing)
{
    ScenarioInputs inputs = contestant->inputs;
    inputs.text = text;
    *showing = (Showing){0};
    for (size_t i = 0; i < SPECIMEN_JOBS; i++)
        showing->starts[i] = NEVER;
    (contestant->is_isolated ? replay_apart : replay_here)(&inputs, showing);
}

/* Only the first job that starts at different times counts. What follows it is a matter of luck. */
static void compare_starts(const Specimen *specimen, const Showing *own, const Showing *other,
                           Finding *finding)
{
    Time first = NEVER;
    for (uint32_t job = 0; job < specimen->job_count; job++) {
        Time at = min_i64(own->starts[job], other->starts[job]);
        if (own->starts[job] != other->starts[job] && at < first) {
            first = at;
            *finding = (Finding){.kind = other->starts[job] == at ? FOUND_LOSS : FOUND_NOTHING,
                                 .job = job,
                                 .at = at};
        }
    }
}

void examine(const Specimen *specimen, const Contestant *subject, const Contestant *rival,
             Finding *finding)
{
    Text text = {0};
    Showing own = {.finding = {.kind = FOUND_ERROR, .error = ERROR_INIT}};
    Showing other;
    specimen_write(specimen, &text);
    if (!text.failed)
        replay_as(subject, text_string(&text), &own);
    *finding = own.finding;
    if (rival && finding->kind == FOUND_NOTHING) {
        replay_as(rival, text_string(&text), &other);
        if (other.finding.kind >= FOUND_FAULT) {
            finding->kind = FOUND_ERROR;
            error_set(&finding->error, FAULT_INPUT, (Place){"--against", 0}, "%s",
                      other.finding.error.text);
        } else {
            compare_starts(specimen, &own, &other, finding);
        }
    }
    text_free(&text);
}
