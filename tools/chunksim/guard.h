/*
 * Ends the process tidily where no error can be returned. A plug-in that crashes, hangs or exits
 * inside it gives status 3.
 */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H
#define CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H

#include <chunksim/chunksim.h>

/* A chunksim_plugin_watcher. The first call sets up the signals. */
void guard_watch(void *unused, const char *allocator, const char *job, chunksim_time timeout);

/* Has the process end with status 2 if jansson or libuv runs out of memory. Call it first. */
void guard_memory(void);

/* Says the words, removes the unfinished files and exits. It is safe in a signal handler. */
_Noreturn void guard_abandon(const char *words, chunksim_status status);

/* Has a file removed if the process is ended here. There may be four at a time. */
void guard_remove_on_crash(const char *path);

/* Undoes that, given the same pointer. */
void guard_forget(const char *path);

#endif
