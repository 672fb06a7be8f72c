#include "sim/study/test/scenario_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* alphasort() would follow the locale. */
static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool search_folder(Strings *files, Arena *arena, const char *folder, Error *error);

/* Links to folders are not followed, so the search cannot go round in a circle. */
static bool search_entry(Strings *files, Arena *arena, const char *folder, const char *name,
                         Error *error)
{
    Text joined = {0};
    text_printf(&joined, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    const char *path = text_keep(&joined, arena);
    struct stat status;
    if (path && lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return search_folder(files, arena, path, error);
    const char *extension = strrchr(name, '.');
    return path &&
           (!extension || !span_is(span_of(extension), ".toml") || VECTOR_PUSH(arena, files, path));
}

static bool search_folder(Strings *files, Arena *arena, const char *folder, Error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, compare_names);
    if (count < 0)
        return FAIL(error, (Place){folder, 0}, "cannot read it: %s",
                    uv_strerror(uv_translate_sys_error(errno)));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && search_entry(files, arena, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool scenario_files_find(Strings *files, Arena *arena, const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        return VECTOR_PUSH(arena, files, path);
    return search_folder(files, arena, path, error);
}
