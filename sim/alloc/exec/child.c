#include "sim/alloc/exec/child.h"

#include <signal.h>
#include <string.h>

enum { INPUT, OUTPUT, ERRORS, TICK = 20, LONGEST_ANSWER = 1U << 24U };

static uv_stream_t *stream_of(Child *child, int number)
{
    return (uv_stream_t *)&child->pipes[number];
}

static void lend_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    Child *child = handle->loop->data;
    *buffer = uv_buf_init(child->buffer, sizeof child->buffer);
}

static void keep_last_words(Child *child, const char *bytes, size_t length)
{
    size_t taken = length < CHILD_LAST_WORDS ? length : CHILD_LAST_WORDS;
    size_t held = strlen(child->last_words);
    size_t kept = held + taken <= CHILD_LAST_WORDS ? held : CHILD_LAST_WORDS - taken;
    memmove(child->last_words, child->last_words + held - kept, kept);
    memcpy(child->last_words + kept, bytes + length - taken, taken);
    child->last_words[kept + taken] = '\0';
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
    Child *child = stream->loop->data;
    int number = stream == stream_of(child, OUTPUT) ? OUTPUT : ERRORS;
    if (length >= 0 && number == ERRORS)
        keep_last_words(child, buffer->base, (size_t)length);
    else if (length >= 0 && child->received.length <= LONGEST_ANSWER)
        text_add_bytes(&child->received, buffer->base, (size_t)length);
    if (length < 0) {
        child->has_ended[number] = true;
        uv_read_stop(stream);
    }
}

static void on_exit(uv_process_t *process, int64_t status, int signal_number)
{
    Child *child = process->loop->data;
    child->has_exited = true;
    child->exit_status = status;
    child->exit_signal = signal_number;
}

static void on_tick(uv_timer_t *timer)
{
    /* It only wakes the loop, so that the clock is looked at. */
}

static void on_written(uv_write_t *write, int status)
{
    ((Child *)write->handle->loop->data)->is_writing = false;
}

static int spawn(Child *child, const char *command, const char *folder)
{
    Text copy = {0};
    text_add(&copy, command);
    char shell[] = "/bin/sh";
    char flag[] = "-c";
    char *arguments[] = {shell, flag, copy.bytes, NULL};
    uv_stdio_container_t streams[3];
    for (int i = INPUT; i <= ERRORS; i++)
        streams[i] = (uv_stdio_container_t){UV_CREATE_PIPE |
                                                (i == INPUT ? UV_READABLE_PIPE : UV_WRITABLE_PIPE),
                                            {.stream = stream_of(child, i)}};
    uv_process_options_t options = {.exit_cb = on_exit,
                                    .file = shell,
                                    .args = arguments,
                                    .cwd = folder,
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio_count = 3,
                                    .stdio = streams};
    int status = copy.failed ? UV_ENOMEM : uv_spawn(&child->loop, &child->process, &options);
    child->is_spawned = status == 0;
    text_free(&copy);
    return status;
}

int child_start(Child *child, const char *command, const char *folder)
{
    int status = uv_loop_init(&child->loop);
    child->has_loop = status == 0;
    child->loop.data = child;
    for (int i = INPUT; status == 0 && i <= ERRORS; i++)
        status = uv_pipe_init(&child->loop, &child->pipes[i], 0);
    status = status == 0 ? uv_timer_init(&child->loop, &child->tick) : status;
    status = status == 0 ? spawn(child, command, folder) : status;
    for (int i = OUTPUT; status == 0 && i <= ERRORS; i++)
        status = uv_read_start(stream_of(child, i), lend_buffer, on_read);
    return status == 0 ? uv_timer_start(&child->tick, on_tick, TICK, TICK) : status;
}

/* A write that fails shows as a child that is gone or silent. */
static void send_unsent(Child *child)
{
    if (child->is_writing || child->unsent.length == 0)
        return;
    Text sent = child->sending;
    child->sending = child->unsent;
    child->unsent = sent;
    text_clear(&child->unsent);
    uv_buf_t bytes = {.base = child->sending.bytes, .len = child->sending.length};
    child->is_writing =
        uv_write(&child->write, stream_of(child, INPUT), &bytes, 1, on_written) == 0;
}

static Time clock_of(Child *child)
{
    uv_update_time(&child->loop);
    return (Time)uv_now(&child->loop);
}

static void forget_answer(Child *child)
{
    if (child->answered == 0)
        return;
    child->received.length -= child->answered;
    memmove(child->received.bytes, child->received.bytes + child->answered,
            child->received.length + 1);
    child->answered = 0;
}

ChildReply child_ask(Child *child, const Patience *patience, Span *answer)
{
    forget_answer(child);
    for (Time deadline = clock_of(child) + patience->timeout;;) {
        send_unsent(child);
        const char *received = text_string(&child->received);
        const char *end =
            child->received.failed ? NULL : memchr(received, '\n', child->received.length);
        if (end) {
            *answer = (Span){received, (size_t)(end - received)};
            child->answered = answer->length + 1;
            return CHILD_ANSWERED;
        }
        if (child->received.failed || child->received.length > LONGEST_ANSWER)
            return CHILD_RAMBLING;
        if (child->has_ended[OUTPUT])
            return CHILD_GONE;
        if (clock_of(child) > deadline)
            return child->has_exited ? CHILD_GONE : CHILD_SILENT;
        if (!patience->may_go_on(patience->context))
            return CHILD_INTERRUPTED;
        uv_run(&child->loop, UV_RUN_ONCE);
    }
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void wait_for_exit(Child *child, Time grace)
{
    for (Time deadline = clock_of(child) + grace;
         clock_of(child) < deadline && !(child->has_exited && child->has_ended[ERRORS]);) {
        if (!uv_is_closing((uv_handle_t *)stream_of(child, INPUT)))
            send_unsent(child);
        if (!child->is_writing)
            close_handle((uv_handle_t *)stream_of(child, INPUT), NULL);
        uv_run(&child->loop, UV_RUN_ONCE);
    }
}

void child_stop(Child *child, Time grace)
{
    if (child->is_spawned) {
        wait_for_exit(child, grace);
        bool has_exited = child->has_exited;
        uv_kill(-child->process.pid, SIGKILL);
        while (!child->has_exited)
            uv_run(&child->loop, UV_RUN_ONCE);
        child->has_exited = has_exited; /* by itself */
    }
    if (child->has_loop) {
        uv_walk(&child->loop, close_handle, NULL);
        uv_run(&child->loop, UV_RUN_DEFAULT);
        uv_loop_close(&child->loop);
    }
    child->is_spawned = child->has_loop = false;
    text_free(&child->unsent);
    text_free(&child->sending);
    text_free(&child->received);
}
