/* Gives status 3 for a plug-in that crashes, hangs or exits inside the process. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H
#define CHUNKSIM_TOOLS_CHUNKSIM_GUARD_H

#include <chunksim/chunksim.h>

/* A chunksim_plugin_watcher. The first call sets up the signals. */
void guard_watch(void *unused, const char *allocator, const char *job, chunksim_time timeout);

#endif
