/* The allocator that stands in for one in another process. */
#include <string.h>

#include "sim/alloc/exec/child.h"
#include "sim/alloc/exec/protocol.h"
#include "sim/alloc/registry.h"
#include "sim/json/writing.h"

#define GRACE SECOND

typedef struct {
    Replay *replay;
    Child child;
    Mirror mirror;
    bool wants_news;
} Bridge;

static void add_last_words(const Child *child, Text *out, const char *separator)
{
    Span rest = span_of(child->last_words);
    for (Span line; span_next_word(&rest, "\n", &line);) {
        char copy[CHILD_LAST_WORDS + 1] = {0};
        text_add(out, separator);
        text_add_printable(out, memcpy(copy, line.start, line.length));
    }
}

/* Ends the child, and fails the replay with what happened and what the child last wrote. */
static void give_up(Bridge *bridge, const chunksim_view *view, Text *problem, Time grace)
{
    Child *child = &bridge->child;
    child_stop(child, grace);
    if (child->has_exited && problem->length == 0)
        text_printf(problem,
                    child->exit_signal != 0 ? "it was killed by signal %d"
                                            : "it exited with status %d",
                    child->exit_signal != 0 ? child->exit_signal : (int)child->exit_status);
    chunksim_fail(view, problem->length > 0 ? text_string(problem) : "it closed its output");
    text_clear(problem);
    text_add(problem, "  its last words:");
    add_last_words(child, problem, "\n    ");
    if (child->last_words[0] != '\0')
        error_append(bridge->replay->error, text_string(problem));
    text_free(problem);
}

static bool tell(Bridge *bridge, json_t *message)
{
    text_add_json(&bridge->child.unsent, message, false);
    text_add(&bridge->child.unsent, "\n");
    json_decref(message);
    return replay_require(bridge->replay, !bridge->child.unsent.failed);
}

static bool may_go_on(void *replay)
{
    return replay_report_progress(replay);
}

/* Returns the answer, or NULL once the replay has failed. */
static json_t *ask(Bridge *bridge, const chunksim_view *view, json_t *question, AnswerKind kind)
{
    Patience patience = {bridge->replay->setup.allocator->terms.timeout, may_go_on, bridge->replay};
    Span line = {0};
    const char *wanted = NULL;
    if (!tell(bridge, question))
        return NULL;
    ChildReply reply = child_ask(&bridge->child, &patience, &line);
    json_t *answer = reply == CHILD_ANSWERED ? answer_parse(kind, line, &wanted) : NULL;
    if (answer || !replay_require(bridge->replay,
                                  reply != CHILD_INTERRUPTED && !bridge->child.received.failed))
        return answer;
    Text problem = {0};
    if (reply == CHILD_ANSWERED)
        text_printf(&problem, "it answered '%.*s', not %s", SPAN_ARGS(line), wanted);
    else if (reply == CHILD_SILENT)
        text_printf(&problem, "it did not answer within %g s; does it flush its output?",
                    time_seconds(patience.timeout));
    else if (reply == CHILD_RAMBLING)
        text_add(&problem, "its answer does not end");
    give_up(bridge, view, &problem, reply == CHILD_GONE ? GRACE : GRACE / 10);
    return NULL;
}

static void start(void *self, const chunksim_view *view)
{
    Bridge *bridge = self;
    Replay *replay = bridge->replay = view->replay;
    if (!replay_require(replay, mirror_init(&bridge->mirror, replay)))
        return;
    int status = child_start(&bridge->child, replay->setup.allocator->command,
                             replay->setup.allocator->folder);
    if (!replay_require(replay, status != UV_ENOMEM))
        return;
    if (status != 0) {
        chunksim_fail(view, uv_strerror(status));
        return;
    }
    json_t *answer = ask(bridge, view, message_hello(replay), ANSWER_HELLO);
    replay->placer.is_aligned = !json_is_true(json_object_get(answer, "unaligned"));
    replay->placer.is_complete = json_is_true(json_object_get(answer, "complete"));
    bridge->wants_news = json_is_true(json_object_get(answer, "news"));
    json_decref(answer);
}

static void stop(void *self)
{
    Bridge *bridge = self;
    Replay *replay = bridge->replay;
    child_stop(&bridge->child, replay->has_failed ? 0 : GRACE);
    Text words = {0};
    add_last_words(&bridge->child, &words, " | ");
    if (words.length > 0 && !replay->has_failed)
        replay_require(replay,
                       NOTE(replay, NOWHERE, "the allocator's last words:%s", text_string(&words)));
    text_free(&words);
}

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    Bridge *bridge = self;
    if (chunksim_plan_first(plan, CHUNKSIM_NODE_ORDER) == CHUNKSIM_NONE)
        return;
    json_t *answer = ask(bridge, view, message_nodes(&bridge->mirror, view, plan), ANSWER_NODES);
    const json_t *nodes = json_object_get(answer, "nodes");
    for (size_t i = 0; i < json_array_size(nodes) && chunksim_plan_wants_more(plan); i++)
        chunksim_plan_add(plan, (uint32_t)json_integer_value(json_array_get(nodes, i)));
    json_decref(answer);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    json_t *answer = ask(self, view, message_gpus(pick->pick), ANSWER_GPUS);
    const json_t *gpus = json_object_get(answer, "gpus");
    const char *rule = json_string_value(json_object_get(answer, "rule"));
    if (rule && strcmp(rule, "lowest") == 0)
        chunksim_pick_lowest(pick);
    else if (rule)
        (strcmp(rule, "first-chunk") == 0 ? chunksim_pick_first_chunk
                                          : chunksim_pick_best_chunk)(pick);
    for (size_t i = 0; !rule && i < json_array_size(gpus); i++)
        chunksim_pick_take(pick, (uint32_t)json_integer_value(json_array_get(gpus, i)));
    json_decref(answer);
}

static void job_started(void *self, const chunksim_view *view, const chunksim_job *job)
{
    if (((Bridge *)self)->wants_news)
        tell(self, message_news("started", view, job));
}

static void job_ended(void *self, const chunksim_view *view, const chunksim_job *job)
{
    if (((Bridge *)self)->wants_news)
        tell(self, message_news("ended", view, job));
}

const chunksim_allocator EXEC_BRIDGE = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .self_size = sizeof(Bridge),
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_gpus,
    .start = start,
    .stop = stop,
    .job_started = job_started,
    .job_ended = job_ended,
};
