#include "tools/chunksim/guard.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>

#include "tools/chunksim/abandon.h"

enum { MOST_THREADS = 1025, TICK_MILLISECONDS = 250, SIGNAL_STACK = 1U << 17U };

/* One thread's call into a plug-in. */
typedef struct {
    _Atomic(const char *) allocator; /* NULL between calls */
    _Atomic(const char *) job;
    _Atomic(chunksim_time) time_left;
    void *signal_stack; /* for when the plug-in has used up its own; kept for a later thread */
} Call;

static Call calls[MOST_THREADS];
static atomic_size_t thread_count;
static _Thread_local Call *own_call;

/* This and its callers run in signal handlers. */
static void say_name(const char *name)
{
    char copy[1024] = "";
    for (size_t i = 0; name && name[i] != '\0' && i + 1 < sizeof copy; i++)
        copy[i] = name[i];
    chunksim_make_printable(copy);
    say("'");
    say(copy);
    say("'");
}

static void blame(const Call *call, const char *what, const char *detail)
{
    const char *job = call->job;
    say("allocator ");
    say_name(call->allocator);
    say(" ");
    say(what);
    if (job) {
        say(" on job ");
        say_name(job);
    }
    say(detail);
    abandon("\n", CHUNKSIM_BAD_ALLOCATOR);
}

static const struct {
    int number;
    const char *detail;
} CRASHES[] = {
    {SIGSEGV, ": segmentation fault"}, {SIGBUS, ": bus error"},   {SIGFPE, ": arithmetic fault"},
    {SIGILL, ": illegal instruction"}, {SIGABRT, ": it aborted"}, {SIGTRAP, ": it trapped"},
};

static void on_crash(int number)
{
    for (size_t i = 0; own_call && own_call->allocator && i < sizeof CRASHES / sizeof *CRASHES; i++)
        if (CRASHES[i].number == number)
            blame(own_call, "crashed", CRASHES[i].detail);
    (void)raise(number); /* it is not the plug-in's, and the handler has been reset */
}

static void on_tick(int number)
{
    for (size_t i = 0; i < thread_count && i < MOST_THREADS; i++)
        if (calls[i].allocator && atomic_fetch_sub(&calls[i].time_left, TICK_MILLISECONDS) < 0)
            blame(&calls[i], "did not return", "; --allocator-timeout gives it longer");
}

static void on_exit_call(void)
{
    if (own_call && own_call->allocator)
        blame(own_call, "called exit()", "; use chunksim_fail() instead");
}

static void catch_signals(void)
{
    struct sigaction crash = {.sa_handler = on_crash, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    struct sigaction tick = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
    struct timeval interval = {.tv_usec = (long)TICK_MILLISECONDS * 1000};
    for (size_t i = 0; i < sizeof CRASHES / sizeof *CRASHES; i++)
        sigaction(CRASHES[i].number, &crash, NULL);
    if (sigaction(SIGALRM, &tick, NULL) == 0)
        setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
    (void)atexit(on_exit_call);
}

static void enrol_thread(void)
{
    size_t index = thread_count++;
    stack_t current;
    own_call = &calls[index % MOST_THREADS];
    if (!own_call->signal_stack)
        own_call->signal_stack = malloc(SIGNAL_STACK);
    if (own_call->signal_stack && sigaltstack(NULL, &current) == 0 &&
        (current.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = own_call->signal_stack, .ss_size = SIGNAL_STACK}, NULL);
    if (index == 0)
        catch_signals();
}

void guard_watch(void *unused, const char *allocator, const char *job, chunksim_time timeout)
{
    if (!own_call)
        enrol_thread();
    atomic_store_explicit(&own_call->time_left, timeout, memory_order_relaxed);
    atomic_store_explicit(&own_call->job, job, memory_order_relaxed);
    atomic_store_explicit(&own_call->allocator, allocator, memory_order_release);
}
