/* A child process that is asked questions a line at a time. */
#ifndef CHUNKSIM_SIM_ALLOC_EXEC_CHILD_H
#define CHUNKSIM_SIM_ALLOC_EXEC_CHILD_H

#include <uv.h>

#include "model/base/numbers.h"
#include "model/base/text.h"

enum { CHILD_LAST_WORDS = 1000 };

typedef enum {
    CHILD_ANSWERED,
    CHILD_GONE,
    CHILD_SILENT,
    CHILD_RAMBLING,
    CHILD_INTERRUPTED
} ChildReply;

/* Zeroed, it is not running. It must not move once it is. */
typedef struct {
    uv_loop_t loop;
    uv_process_t process;
    uv_pipe_t pipes[3]; /* its standard input, output and error */
    uv_timer_t tick;
    uv_write_t write;
    bool has_loop, is_spawned, has_exited, is_writing;
    bool has_ended[3];
    int64_t exit_status;
    int exit_signal;

    Text unsent, sending, received;
    size_t answered;                       /* the length of the answer at the front of `received` */
    char last_words[CHILD_LAST_WORDS + 1]; /* the end of its standard error */
    char buffer[1U << 16U];
} Child;

/* Runs a shell command in a folder, in a process group of its own. Returns 0 or a libuv error. */
int child_start(Child *child, const char *command, const char *folder);

/* How to wait for an answer. */
typedef struct {
    Time timeout;
    bool (*may_go_on)(void *context); /* is asked now and then */
    void *context;
} Patience;

/* Sends all that is in `unsent`, and waits for one line, which is valid until the next call. */
ChildReply child_ask(Child *child, const Patience *patience, Span *answer);

/* Closes its input, gives it `grace` to exit, and then ends its whole process group. */
void child_stop(Child *child, Time grace);

#endif
