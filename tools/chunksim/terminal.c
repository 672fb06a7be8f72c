#include "tools/chunksim/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "tools/chunksim/abandon.h"

static const uint64_t PROGRESS_AFTER = 500000000; /* nanoseconds */
static const uint64_t PROGRESS_EVERY = 100000000;

/* Signals and the terminal belong to the process, and so does this state. */
static atomic_bool interrupted;
static atomic_bool is_progress_shown;
static atomic_uint_fast64_t next_progress; /* 0 if there is no terminal to show it on */
static int output_error;

static bool is_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

bool wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    return is_terminal(stream) && !(no_colour && no_colour[0] != '\0');
}

void terminal_start(void)
{
    /* Or else an output file could take the place of a closed stream, and get its messages. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    /* A closed pipe or a file size limit becomes a failed write, which is reported. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    if (is_terminal(stderr))
        next_progress = uv_hrtime() + PROGRESS_AFTER;
}

/* A second signal ends the process, in case an allocator never returns. */
static void note_interrupt(int number)
{
    if (atomic_exchange(&interrupted, true))
        abandon("stopped\n", CHUNKSIM_STOPPED);
}

void terminal_catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = note_interrupt};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
}

static void clear_progress(void)
{
    if (atomic_exchange(&is_progress_shown, false))
        (void)fputs("\r\033[K", stderr);
}

bool show_progress(void *unused, uint64_t jobs, double seconds)
{
    uint_fast64_t due = next_progress;
    uint64_t now = due > 0 && jobs > 0 ? uv_hrtime() : 0;
    if (now > due && atomic_compare_exchange_strong(&next_progress, &due, now + PROGRESS_EVERY)) {
        (void)fprintf(stderr,
                      seconds > 0 ? "\r%" PRIu64 " jobs, %.1f days simulated; Ctrl-C stops\033[K"
                                  : "\r%" PRIu64 " done; Ctrl-C stops\033[K",
                      jobs, seconds / 86400);
        is_progress_shown = true;
    }
    return !interrupted;
}

static bool check_output(bool succeeded)
{
    if (!succeeded && output_error == 0)
        output_error = errno != 0 ? errno : EIO;
    return succeeded;
}

static bool write_output(void *unused, const char *bytes, size_t length)
{
    clear_progress();
    return check_output(fwrite(bytes, 1, length, stdout) == length && fflush(stdout) == 0);
}

chunksim_sink standard_output(void)
{
    return (chunksim_sink){write_output, NULL};
}

void print_output(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_output(vprintf(format, arguments) >= 0);
    va_end(arguments);
}

bool fail(chunksim_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = CHUNKSIM_BAD_INPUT;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    chunksim_make_printable(error->message);
    return false;
}

int show_error(const chunksim_error *error)
{
    clear_progress();
    if (interrupted)
        (void)fputs("stopped\n", stderr);
    else if (error->message[0] != '\0' && output_error == 0)
        (void)fprintf(stderr, "%s\n", error->message);
    return (int)(interrupted ? CHUNKSIM_STOPPED : error->status);
}

void show_note(const char *note)
{
    char line[sizeof((chunksim_error){0}).message];
    (void)snprintf(line, sizeof line, "%s", note);
    chunksim_make_printable(line); /* those of a merged part are whatever its file says */
    clear_progress();
    (void)fprintf(stderr, wants_colour(stderr) ? "\033[33mnote:\033[0m %s\n" : "note: %s\n", line);
}

int terminal_finish(int status)
{
    clear_progress();
    check_output(fflush(stdout) == 0);
    if (output_error == 0)
        return status;
    if (interrupted)
        return CHUNKSIM_STOPPED; /* which has ended the pipe's reader too */
    if (output_error != EPIPE)
        (void)fprintf(stderr, "cannot write the output: %s\n", strerror(output_error));
    return CHUNKSIM_BAD_INPUT;
}
