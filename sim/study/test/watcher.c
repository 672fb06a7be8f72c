#include "sim/study/test/watcher.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

enum { TICK = 50, QUIET_TIME = 100 }; /* milliseconds; one save is several events */

typedef struct {
    uv_fs_event_t handle;
    Watcher *watcher;
    const char *prefix; /* its path and a slash */
    Interner names;     /* of the files that matter in it */
    bool is_searched;   /* for scenarios, so that any of them matters */
} Folder;

struct Watcher {
    Arena arena;
    uv_loop_t loop;
    uv_timer_t timer;
    Interner prefixes;
    VECTOR(Folder *) folders; /* by the number of the prefix */
    Progress *progress;
    void *context;
    Error *error;
    bool has_changed, has_failed;
    uint64_t changed_at;
};

static void note_change(Watcher *watcher)
{
    watcher->has_changed = true;
    watcher->changed_at = uv_now(&watcher->loop);
}

static bool is_subfolder(Text *path, const Folder *folder, const char *name)
{
    struct stat status;
    text_printf(path, "%s%s", folder->prefix, name);
    return name[0] != '.' && lstat(text_string(path), &status) == 0 && S_ISDIR(status.st_mode);
}

static bool may_hold_scenario(const Folder *folder, const char *name)
{
    const char *dot = strrchr(name, '.');
    Text path = {0};
    bool may = (name[0] != '.' && dot && span_is(span_of(dot), ".toml")) ||
               is_subfolder(&path, folder, name);
    text_free(&path);
    return may;
}

static void hear(uv_fs_event_t *handle, const char *name, int events, int status)
{
    Folder *folder = handle->data;
    if (!name || interner_find_string(&folder->names, name) != NONE ||
        (folder->is_searched && may_hold_scenario(folder, name)))
        note_change(folder->watcher);
}

/* A folder that is not there, as during a clean build, is tried again at each tick. */
static bool start(Folder *folder)
{
    int status = uv_fs_event_start(&folder->handle, hear, folder->prefix, 0);
    return status == 0 || status == UV_ENOENT || status == UV_ENOTDIR ||
           FAIL_AS(folder->watcher->error, FAULT_SYSTEM, (Place){folder->prefix, 0},
                   "cannot watch it: %s", uv_strerror(status));
}

static bool is_watched(const Folder *folder)
{
    return uv_is_active((const uv_handle_t *)&folder->handle) != 0;
}

static Folder *add_folder(Watcher *watcher, Span prefix)
{
    uint32_t number =
        interner_add(&watcher->prefixes, &watcher->arena, prefix.start, prefix.length);
    if (number < watcher->folders.count)
        return watcher->folders.items[number];
    Folder *folder = number != NONE ? ARENA_NEW(&watcher->arena, Folder, 1) : NULL;
    if (!folder || !VECTOR_RESERVE(&watcher->arena, &watcher->folders, (size_t)number + 1) ||
        uv_fs_event_init(&watcher->loop, &folder->handle) != 0)
        return NULL;
    watcher->folders.items[watcher->folders.count++] = folder;
    folder->handle.data = folder;
    folder->watcher = watcher;
    folder->prefix = interner_string(&watcher->prefixes, number);
    return start(folder) ? folder : NULL;
}

static bool add_name(Watcher *watcher, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    Folder *folder =
        add_folder(watcher, slash ? (Span){path, (size_t)(name - path)} : span_of("./"));
    return folder && intern_string(&folder->names, &watcher->arena, name);
}

bool watcher_add_file(Watcher *watcher, const char *path)
{
    char *target = realpath(path, NULL); /* a link is saved at its other end */
    bool ok = add_name(watcher, path) && (!target || add_name(watcher, target));
    free(target);
    return ok;
}

bool watcher_add_tree(Watcher *watcher, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, NULL);
    if (count < 0)
        return watcher_add_file(watcher, path);
    Text text = {0};
    text_printf(&text, "%s/", path);
    Folder *folder = text.failed ? NULL : add_folder(watcher, span_of(text.bytes));
    bool ok = folder != NULL;
    if (folder)
        folder->is_searched = true;
    for (int i = 0; i < count; i++) {
        text_clear(&text);
        if (ok && is_subfolder(&text, folder, entries[i]->d_name))
            ok = watcher_add_tree(watcher, text_string(&text));
        free(entries[i]);
    }
    free(entries);
    return text_free(&text) && ok;
}

static void tick(uv_timer_t *timer)
{
    Watcher *watcher = timer->data;
    if (watcher->progress && !watcher->progress(watcher->context, 0, 0)) {
        error_set(watcher->error, FAULT_STOPPED, NOWHERE, "stopped");
        watcher->has_failed = true;
    }
    for (size_t i = 0; !watcher->has_failed && i < watcher->folders.count; i++) {
        Folder *folder = watcher->folders.items[i];
        if (is_watched(folder))
            continue;
        watcher->has_failed = !start(folder);
        if (is_watched(folder))
            note_change(watcher);
    }
    if (watcher->has_failed ||
        (watcher->has_changed && uv_now(&watcher->loop) - watcher->changed_at >= QUIET_TIME))
        uv_stop(&watcher->loop);
}

Watcher *watcher_new(Progress *progress, void *context, Error *error)
{
    Watcher *watcher = malloc(sizeof *watcher);
    if (!watcher)
        return NULL;
    *watcher = (Watcher){.progress = progress, .context = context, .error = error};
    int status = uv_loop_init(&watcher->loop);
    if (status != 0) {
        error_set(error, FAULT_SYSTEM, NOWHERE, "cannot watch files: %s", uv_strerror(status));
        free(watcher);
        return NULL;
    }
    uv_timer_init(&watcher->loop, &watcher->timer);
    watcher->timer.data = watcher;
    return watcher;
}

bool watcher_wait(Watcher *watcher)
{
    watcher->has_changed = false;
    uv_update_time(&watcher->loop);
    uv_timer_start(&watcher->timer, tick, TICK, TICK);
    uv_run(&watcher->loop, UV_RUN_DEFAULT);
    uv_timer_stop(&watcher->timer);
    /* A folder may have been replaced, which leaves its old watch deaf. */
    for (size_t i = 0; i < watcher->folders.count; i++)
        uv_fs_event_stop(&watcher->folders.items[i]->handle);
    for (size_t i = 0; !watcher->has_failed && i < watcher->folders.count; i++)
        watcher->has_failed = !start(watcher->folders.items[i]);
    return !watcher->has_failed;
}

void watcher_free(Watcher *watcher)
{
    if (!watcher)
        return;
    for (size_t i = 0; i < watcher->folders.count; i++)
        uv_close((uv_handle_t *)&watcher->folders.items[i]->handle, NULL);
    uv_close((uv_handle_t *)&watcher->timer, NULL);
    uv_run(&watcher->loop, UV_RUN_DEFAULT);
    uv_loop_close(&watcher->loop);
    arena_free(&watcher->arena);
    free(watcher);
}
