#include "sim/study/parallel.h"

#include <stdlib.h>
#include <uv.h>

typedef struct Crew Crew;

typedef struct {
    uv_work_t request;
    Crew *crew;
    bool is_done;
} Task;

struct Crew {
    const Tasks *tasks;
    uv_loop_t loop;
    Task *all;
    size_t begun, collected;
    bool has_stopped;
};

static void begin_next(Crew *crew);

static void work(uv_work_t *request)
{
    Task *task = request->data;
    task->crew->tasks->work(task->crew->tasks->context, (size_t)(task - task->crew->all));
}

static void finish(uv_work_t *request, int status)
{
    Task *task = request->data;
    Crew *crew = task->crew;
    task->is_done = true;
    begin_next(crew);
    while (!crew->has_stopped && crew->collected < crew->begun &&
           crew->all[crew->collected].is_done)
        crew->has_stopped = !crew->tasks->collect(crew->tasks->context, crew->collected++);
}

static void begin_next(Crew *crew)
{
    if (crew->has_stopped || crew->begun == crew->tasks->count)
        return;
    Task *task = &crew->all[crew->begun++];
    *task = (Task){.request.data = task, .crew = crew};
    crew->has_stopped = uv_queue_work(&crew->loop, &task->request, work, finish) != 0;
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

bool tasks_run(const Tasks *tasks, Error *error)
{
    uint32_t threads = tasks->threads > 0 ? tasks->threads : uv_available_parallelism();
    if (threads == 1 || tasks->count <= 1)
        return run_here(tasks);
    Crew crew = {.tasks = tasks, .all = calloc(tasks->count, sizeof(Task))};
    if (!crew.all)
        return false;
    int status = uv_loop_init(&crew.loop);
    if (status == 0) {
        for (uint32_t i = 0; i < threads; i++)
            begin_next(&crew);
        uv_run(&crew.loop, UV_RUN_DEFAULT);
        status = uv_loop_close(&crew.loop);
    }
    free(crew.all);
    if (status != 0)
        return FAIL_AS(error, FAULT_SYSTEM, NOWHERE, "cannot use threads: %s", uv_strerror(status));
    return !crew.has_stopped;
}
