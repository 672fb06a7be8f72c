/* Clocks and child processes. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "bench/work.h"
#include "sim/report/interrupts.h"
#include "sim/study/fingerprint.h"

enum { CANNOT_RUN = 127 }; /* as a shell has it */

enum { WALL_LIMITS = 10 }; /* how many CPU limits long a measurement may be by the wall clock */

static double seconds_used_by(int whom)
{
    struct rusage usage = {0};
    (void)getrusage(whom, &usage); /* it fails only on a bad argument */
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

double cpu_seconds(void)
{
    return seconds_used_by(RUSAGE_SELF) + seconds_used_by(RUSAGE_CHILDREN);
}

double wall_seconds(void)
{
    return (double)uv_hrtime() / 1e9;
}

static bool cannot(const char *action, Error *error)
{
    return FAIL_AS(error, FAULT_SYSTEM, NOWHERE, "cannot %s: %s", action, strerror(errno));
}

/* Whether a child ended well, or at its limit. */
static bool await(pid_t child, const char *name, Reading *reading, Error *error)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return cannot("run a child process", error);
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status) == 0 ||
               FAIL(error, NOWHERE, "%s exited with status %d", name, WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return FAIL(error, NOWHERE, "%s is stuck: %d times LIMIT has passed on the wall clock",
                    name, WALL_LIMITS);
    reading->is_over_limit = WTERMSIG(status) == SIGXCPU;
    return reading->is_over_limit ||
           FAIL(error, NOWHERE, "%s died: %s", name, strsignal(WTERMSIG(status)));
}

static bool hash_file(const char *path, uint64_t *hash, Error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return cannot("open the command's output", error);
    char bytes[BUFSIZ];
    while (!feof(file) && !ferror(file))
        *hash = hash_span(*hash, (Span){bytes, fread(bytes, 1, sizeof bytes, file)});
    bool is_read = !ferror(file);
    return (fclose(file) == 0 && is_read) || cannot("read the command's output", error);
}

/* The process group of the command that is being timed, or 0. */
static volatile sig_atomic_t command_group;

/* Whatever the command has left running would slow the rows that follow. */
static void end_command_group(void)
{
    if (command_group > 0)
        (void)kill(-command_group, SIGKILL); /* it fails only if none of them is left */
    command_group = 0;
}

static void end_with_command(int number)
{
    end_command_group();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* The terminal's signals do not reach a group of its own. Those that are ignored stay so. */
static void pass_interrupts_on(void)
{
    static const int NUMBERS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        if (signal(NUMBERS[i], end_with_command) == SIG_IGN)
            (void)signal(NUMBERS[i], SIG_IGN);
}

static void become_command(const Work *work, unsigned seconds_left)
{
    /* For old reasons, execvp() does not declare that it leaves the words alone. */
    union {
        const char *const *given;
        char *const *taken;
    } words = {work->command};
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int output = open(work->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    alarm(seconds_left);
    if (input >= 0 && output >= 0 && signal(SIGPIPE, SIG_DFL) != SIG_ERR &&
        dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
        execvp(words.taken[0], words.taken);
    perror(output < 0 ? work->output : work->command[0]);
    _exit(CANNOT_RUN);
}

/* Both processes set the group, since either may run first. Negative on failure. */
static pid_t start_command(const Work *work, unsigned seconds_left)
{
    pass_interrupts_on();
    sigset_t before = interrupts_hold();
    pid_t child = fork();
    if (child >= 0)
        (void)setpgid(child, child);
    command_group = child;
    interrupts_release(&before);
    if (child == 0)
        become_command(work, seconds_left);
    return child;
}

bool time_command(const Work *work, Reading *reading, Error *error)
{
    double start = seconds_used_by(RUSAGE_CHILDREN);
    /* The command takes the alarm over, or it would be left running. */
    unsigned seconds_left = alarm(0);
    pid_t child = start_command(work, seconds_left);
    /* Until the command is reaped, its number cannot become another group's. */
    if (child > 0)
        (void)waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT);
    end_command_group();
    if (!await(child, work->name, reading, error))
        return false;
    reading->amount = seconds_used_by(RUSAGE_CHILDREN) - start;
    reading->items = 1;
    /* If the output stayed, the next command would be charged for emptying it. */
    return hash_file(work->output, &reading->answer, error) &&
           (remove(work->output) == 0 || cannot("remove the command's output", error));
}

/* It is smaller than a pipe's buffer, so the child can send it and end before it is read. */
typedef struct {
    bool is_done;
    Reading reading;
    Error error;
} Reply;

static bool limit_time(int64_t limit, Error *error)
{
    /* The soft limit sends SIGXCPU. The hard one is for a program that ignores it. */
    struct rlimit cpu = {(rlim_t)limit, (rlim_t)limit + 1};
    alarm((unsigned)limit * WALL_LIMITS);
    return (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 &&
            setrlimit(RLIMIT_CPU, &cpu) == 0) ||
           cannot("limit the CPU time", error);
}

/* A program that reaches the limit under a shell is seen only to fail, and to have had its time. */
static void run_task(const Work *work, int64_t limit, Reply *reply)
{
    const double clocks_differ_by = 0.1;
    reply->reading.items = (double)work->jobs;
    if (!limit_time(limit, &reply->error) || signal(SIGPIPE, SIG_IGN) == SIG_ERR)
        return;
    reply->is_done = work->task(work, &reply->reading, &reply->error);
    bool is_spent = seconds_used_by(RUSAGE_CHILDREN) + clocks_differ_by >= (double)limit;
    if (reply->reading.is_over_limit || (!reply->is_done && is_spent))
        *reply = (Reply){.is_done = true, .reading.is_over_limit = true};
}

bool work_run_apart(const Work *work, int64_t limit, Reading *reading, Error *error)
{
    int ends[2];
    if (fflush(stdout) != 0)
        return cannot("write the table", error);
    if (pipe(ends) != 0)
        return cannot("make a pipe", error);
    Reply reply = {.error = ERROR_INIT};
    pid_t child = fork();
    if (child == 0) {
        run_task(work, limit, &reply);
        _exit(write(ends[1], &reply, sizeof reply) == sizeof reply ? 0 : 1);
    }
    close(ends[1]);
    *reading = (Reading){0};
    bool ok = await(child, "the measurement", reading, error);
    if (ok && !reading->is_over_limit) {
        if (read(ends[0], &reply, sizeof reply) != sizeof reply)
            error_set(&reply.error, FAULT_SYSTEM, NOWHERE, "the measurement ended with no result");
        *reading = reply.reading;
        ok = reply.is_done;
        if (!ok)
            *error = reply.error;
    }
    close(ends[0]);
    return ok;
}
