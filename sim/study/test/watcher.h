/* Waits for files to be saved. It watches their folders, since editors save by renaming. */
#ifndef CHUNKSIM_SIM_STUDY_TEST_WATCHER_H
#define CHUNKSIM_SIM_STUDY_TEST_WATCHER_H

#include "sim/core/replay.h"

typedef struct Watcher Watcher;

/* A watcher of nothing, which asks `progress`, if not NULL, whether to go on. NULL on failure. */
Watcher *watcher_new(Progress *progress, void *context, Error *error);

/* Watches a file from now on. Neither it nor its folder need exist. */
bool watcher_add_file(Watcher *watcher, const char *path);

/* Watches the scenarios that are in a folder or under it, or that come there. */
bool watcher_add_tree(Watcher *watcher, const char *path);

/* Returns once something has changed since the last wait, and all is quiet. False if stopped. */
bool watcher_wait(Watcher *watcher);

/* Frees a watcher, which may be NULL. */
void watcher_free(Watcher *watcher);

#endif
