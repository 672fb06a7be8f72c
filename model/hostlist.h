/* Slurm's hostlists: "gpu[001-064],rack[1-2]-[0,5]". */
#ifndef CHUNKSIM_MODEL_HOSTLIST_H
#define CHUNKSIM_MODEL_HOSTLIST_H

#include "model/base/limits.h"
#include "model/base/text.h"

/* Is given each name in turn, and returns false to stop. */
typedef bool HostVisitor(void *context, const char *name);

/* NULL if `list` is a hostlist of at most MAX_NODES names, or else what is wrong with it. */
const char *hostlist_problem(const char *list);

/* How many names the list has, without making them. 0 if it has a problem. */
int64_t hostlist_size(const char *list);

/* Visits the names in order. False if the list has a problem or the visitor stopped. */
bool hostlist_each(const char *list, HostVisitor *visit, void *context);

/* Folds names into a hostlist, keeping their order. Start with only `out` set. */
typedef struct {
    Text *out;
    Text ranges;       /* the closed ranges that share `first`'s prefix */
    const char *first; /* of the open range */
    const char *last;
    bool has_written;
} HostlistWriter;

/* Adds a name, which must live until hostlist_finish(). */
void hostlist_add(HostlistWriter *writer, const char *name);

/* Writes what is left. */
void hostlist_finish(HostlistWriter *writer);

#endif
