/* The process's dealings with its terminal: output, messages, progress and signals. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_TERMINAL_H
#define CHUNKSIM_TOOLS_CHUNKSIM_TERMINAL_H

#include <chunksim/chunksim.h>
#include <stdio.h>

#define OUT_OF_MEMORY                       \
    {                                       \
        CHUNKSIM_BAD_INPUT, "out of memory" \
    }

/* Sets up the signals. Call it first. */
void terminal_start(void);

/* From now on Ctrl-C asks the work to stop and tidy up, instead of ending the process. */
void terminal_catch_interrupts(void);

/* Flushes standard output. Returns `status`, or a failure if anything could not be written. */
int terminal_finish(int status);

/* Whether a stream is a terminal, and NO_COLOR does not forbid colour. */
bool wants_colour(FILE *stream);

/* Standard output, as the library takes it. */
chunksim_sink standard_output(void);

/* Prints to standard output. */
void print_output(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets a usage or output error, and returns false. */
bool fail(chunksim_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Shows an error, if it has a message, and returns its status. */
int show_error(const chunksim_error *error);

/* Shows a note. */
void show_note(const char *note);

/* A chunksim_progress: keeps a line up to date on a terminal, and stops the work after Ctrl-C. */
bool show_progress(void *unused, uint64_t jobs, double seconds);

#endif
