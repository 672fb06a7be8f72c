/* Turns a plug-in that crashes, hangs or exits inside the process into an error with status 3. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H
#define CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H

#include <chunksim/chunksim.h>

/* A chunksim_plugin_watcher. The first call sets up the signals. */
void guard_watch(void *unused, const char *allocator, const char *job, chunksim_time timeout);

/* Names a half-written file to remove if that happens, or NULL for none. */
void guard_remove_on_crash(const char *path);

#endif
