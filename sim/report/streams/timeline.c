#include "sim/report/streams/timeline.h"

#include <inttypes.h>

#include "model/base/units.h"
#include "sim/json/writing.h"

#define OPENING "{\"traceEvents\":[\n"

/* Viewers give the number 0 a meaning of their own, so processes and threads count from 1. */
static Text *begin_event(Timeline *timeline, uint32_t node)
{
    text_add(&timeline->pending, timeline->has_events ? ",\n" : OPENING);
    timeline->has_events = true;
    text_printf(&timeline->pending, "{\"pid\":%u,", node + 1);
    return &timeline->pending;
}

static void name_tracks(Timeline *timeline, const Node *node, uint32_t index)
{
    if (node->hardware->gpu_count == 0)
        return;
    Text *text = begin_event(timeline, index);
    text_add(text, "\"ph\":\"M\",\"name\":\"process_name\",\"args\":{\"name\":");
    text_add_json_string(text, node->name);
    text_add(text, "}}");
    for (uint32_t gpu = 0; gpu < node->hardware->gpu_count; gpu++)
        text_printf(begin_event(timeline, index),
                    "\"tid\":%u,\"ph\":\"M\",\"name\":\"thread_name\","
                    "\"args\":{\"name\":\"GPU %u\"}}",
                    gpu + 1, gpu);
}

/* Names go before all slices, or Perfetto can leave a GPU that is busy at time 0 unnamed. */
static bool name_all_tracks_once(Timeline *timeline, Replay *replay)
{
    if (timeline->has_events)
        return true;
    for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++) {
        name_tracks(timeline, &replay->cluster->nodes.items[node], node);
        if (!sink_flush_if_full(&timeline->sink, &timeline->pending, replay->error))
            return false;
    }
    return true;
}

/* As digits, since the product need not fit in 64 bits. */
static void add_microseconds(Text *text, const char *key, Time time)
{
    text_printf(text, "\"%s\":%" PRId64 "%s,", key, time, time > 0 ? "000" : "");
}

/* What the events on all of a job's GPUs have in common, with "args" left open. */
static void describe_slice(Text *text, const Replay *replay, const Job *job)
{
    text_clear(text);
    text_add(text, "\"ph\":\"X\",");
    add_microseconds(text, "ts", job->placed);
    add_microseconds(text, "dur", replay->now - job->placed);
    text_add(text, "\"name\":");
    text_add_json_string(text, job->spec.name);
    text_printf(text, ",\"args\":{\"state\":\"%s\",\"gpus\":%u,\"submit\":",
                job->state == JOB_PENDING ? "requeued" : job_state_name(job_shown_state(job)),
                job->placement.gpus);
    text_add_thousandths(text, job->spec.submit);
}

static void write_slice(Timeline *timeline, const Share *share, uint32_t gpu)
{
    Text *text = begin_event(timeline, share->node);
    text_printf(text, "\"tid\":%u,%s", gpu + 1, text_string(&timeline->slice));
    if (share->gpu_milli > 0)
        text_printf(text, ",\"gpu_milli\":%u", share->gpu_milli);
    text_add(text, "}}");
}

static void write_slices(void *self, Replay *replay, Job *job)
{
    Timeline *timeline = self;
    if (job->placement.gpus == 0) {
        timeline->has_left_out_jobs = true;
        return;
    }
    replay_require(replay, name_all_tracks_once(timeline, replay));
    describe_slice(&timeline->slice, replay, job);
    timeline->pending.failed |= timeline->slice.failed;
    for (uint32_t i = 0; !replay->has_failed && i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        FOR_EACH_BIT (gpu, share->gpus, job->placement.gpu_words)
            write_slice(timeline, share, gpu);
        replay_require(replay,
                       sink_flush_if_full(&timeline->sink, &timeline->pending, replay->error));
    }
}

static void write_if_still_running(void *self, Replay *replay, Job *job)
{
    if (job->state == JOB_RUNNING)
        write_slices(self, replay, job);
}

const Observer TIMELINE_OBSERVER = {
    .at = {[JOB_STOPPING] = write_slices, [JOB_RETIRED] = write_if_still_running}};

bool timeline_finish(Timeline *timeline, Replay *replay)
{
    if (!name_all_tracks_once(timeline, replay))
        return false;
    text_printf(&timeline->pending, "%s\n]}\n", timeline->has_events ? "" : OPENING);
    return sink_flush(&timeline->sink, &timeline->pending, replay->error) &&
           (!timeline->has_left_out_jobs ||
            NOTE(replay, NOWHERE, "the timeline leaves out the jobs that held no GPU"));
}

void timeline_free(Timeline *timeline)
{
    text_free(&timeline->pending);
    text_free(&timeline->slice);
}
