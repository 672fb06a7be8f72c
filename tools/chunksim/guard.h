/* Turns a plug-in that crashes, hangs or exits inside the process into an error with status 3. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H
#define CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H

#include <chunksim/chunksim.h>

/* A chunksim_plugin_watcher. The first call sets up the signals. */
void guard_watch(void *unused, const char *allocator, const char *job, chunksim_time timeout);

/* Has a file removed if a plug-in ends the program. There may be four at a time. */
void guard_remove_on_crash(const char *path);

/* Undoes that, given the same pointer. */
void guard_forget(const char *path);

#endif
