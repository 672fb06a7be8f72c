#include "sim/study/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

#include "model/base/numbers.h"
#include "sim/report/interrupts.h"

enum { MOST_THREADS = 1024 };

/* libuv's own pool is not used, since it aborts the process if it cannot start a thread. */
typedef struct {
    const Tasks *tasks;
    uv_thread_t threads[MOST_THREADS];
    size_t thread_count;
    uv_sem_t news; /* is posted for each task that is done */

    atomic_size_t next;
    atomic_bool has_stopped;
    atomic_bool is_done[];
} Crew;

static void work(void *context)
{
    Crew *crew = context;
    for (size_t task = 0; !crew->has_stopped && (task = crew->next++) < crew->tasks->count;) {
        crew->tasks->work(crew->tasks->context, task);
        crew->is_done[task] = true;
        uv_sem_post(&crew->news);
    }
}

static bool collect(Crew *crew)
{
    for (size_t task = 0; task < crew->tasks->count && !crew->has_stopped; task++) {
        while (!crew->is_done[task])
            uv_sem_wait(&crew->news);
        crew->has_stopped = !crew->tasks->collect(crew->tasks->context, task);
    }
    for (size_t i = 0; i < crew->thread_count; i++)
        uv_thread_join(&crew->threads[i]);
    return !crew->has_stopped;
}

static bool run_here(const Tasks *tasks)
{
    for (size_t task = 0; task < tasks->count; task++) {
        tasks->work(tasks->context, task);
        if (!tasks->collect(tasks->context, task))
            return false;
    }
    return true;
}

bool tasks_run(const Tasks *tasks)
{
    size_t wanted =
        min_u32(tasks->threads > 0 ? tasks->threads : uv_available_parallelism(), MOST_THREADS);
    if (wanted == 1 || tasks->count <= 1)
        return run_here(tasks);
    Crew *crew = calloc(1, sizeof *crew + tasks->count * sizeof *crew->is_done);
    if (!crew || uv_sem_init(&crew->news, 0) != 0) {
        free(crew);
        return false;
    }
    crew->tasks = tasks;
    sigset_t before = interrupts_hold();
    while (crew->thread_count < wanted && crew->thread_count < tasks->count &&
           uv_thread_create(&crew->threads[crew->thread_count], work, crew) == 0)
        crew->thread_count++;
    interrupts_release(&before);
    bool ok = crew->thread_count > 0 ? collect(crew) : run_here(tasks);
    uv_sem_destroy(&crew->news);
    free(crew);
    return ok;
}
