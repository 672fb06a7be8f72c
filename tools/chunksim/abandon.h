/* Ends the process tidily where no error can be returned. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_ABANDON_H
#define CHUNKSIM_TOOLS_CHUNKSIM_ABANDON_H

#include <chunksim/chunksim.h>

/* Says the words, removes the unfinished files and exits. It is safe in a signal handler. */
_Noreturn void abandon(const char *words, chunksim_status status);

/* Writes to standard error. It is safe in a signal handler. */
void say(const char *text);

/* Has abandon() remove a file. There may be four at a time. */
void unfinished_file_add(const char *path);

/* Undoes that, given the same pointer. */
void unfinished_file_forget(const char *path);

/* Has the process end with status 2 if jansson or libuv runs out of memory. Call it first. */
void abandon_when_out_of_memory(void);

#endif
