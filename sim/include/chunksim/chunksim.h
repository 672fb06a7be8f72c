/*
 * The interface for embedding the simulator.
 *
 *   setup (files and settings) -> scenario (loaded, read-only) -> replay (one run, and its results)
 *
 * The library never prints, exits or keeps global state. Any number of threads may replay one
 * scenario at once; any other object is for one thread at a time.
 *
 * Functions that free an object accept NULL, and any `error` may be NULL. Strings that are passed
 * in are copied if they are kept. Strings that an object returns last as long as it does. Sinks,
 * callbacks and their contexts must stay valid until the runs that use them have ended.
 *
 * Later versions add functions, options and values of enums. They do not change or remove what is
 * here, and the structs in this file never grow.
 */
#ifndef CHUNKSIM_H
#define CHUNKSIM_H

#include <chunksim/allocator.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define CHUNKSIM_VERSION "0.1.0"

/* These are the command's exit statuses too. */
typedef enum {
    CHUNKSIM_OK = 0,
    CHUNKSIM_CHECK_FAILED = 1,  /* an expectation or a baseline did not hold */
    CHUNKSIM_BAD_INPUT = 2,     /* or output failed, or memory ran out */
    CHUNKSIM_BAD_ALLOCATOR = 3, /* it broke a rule, or failed */
    CHUNKSIM_STOPPED = 130,     /* by the progress function */
} chunksim_status;

/* Filled in by a function that fails. Bad input reads "FILE:LINE: cause", for people to read. */
typedef struct {
    chunksim_status status;
    char message[2048];
} chunksim_error;

/* Where output goes. write() returns false if it could not take the bytes. */
typedef struct {
    bool (*write)(void *context, const char *bytes, size_t length);
    void *context;
} chunksim_sink;

typedef enum {
    CHUNKSIM_TEXT = 0,
    CHUNKSIM_COLOUR_TEXT = 1,
    CHUNKSIM_JSON = 2, /* for jobs, one object a line */
    CHUNKSIM_CSV = 3,  /* only for jobs */
} chunksim_format;

/*
 * Is called many times a second, perhaps from several threads, with the jobs that a replay has
 * taken in and the seconds that it has simulated. Returns false to stop.
 */
typedef bool chunksim_progress(void *context, uint64_t jobs, double seconds);

/*
 * Is called just before each call into a loaded plug-in, with its name, the job if there is one,
 * and the time that it is allowed; and just after, with NULL for both. A signal handler can then
 * tell whose a crash is.
 */
typedef void chunksim_plugin_watcher(void *context, const char *allocator, const char *job,
                                     chunksim_time timeout);

/* Is given note number `index` on what was skipped or assumed, on the caller's thread. */
typedef void chunksim_note_taker(void *context, size_t index, const char *note);

/* The version of the library that is running. */
const char *chunksim_version(void);

/* The built-in allocator number `index`, or NULL past the last. */
const chunksim_allocator *chunksim_built_in_allocator(size_t index);

/*
 * Replaces with '?' what a terminal would obey, line breaks too, and bytes that are not UTF-8. It
 * is safe in a signal handler. The library's own messages and text reports do not need it.
 */
void chunksim_make_printable(char *text);

/* ---- Setups ---- */

typedef struct chunksim_setup chunksim_setup;

/* An empty setup, or NULL when memory runs out. */
chunksim_setup *chunksim_setup_new(void);

/* Frees a setup. What was loaded from it does not need it. */
void chunksim_setup_free(chunksim_setup *setup);

/*
 * Adds an option, named and written as on the command line but without the dashes: ("cluster",
 * "site.toml"), ("set", "until=3600"). A flag takes NULL. A file or folder argument is "scenario".
 * "output" names a file that you will write, so that loading fails if it is one of the inputs.
 */
bool chunksim_setup_add(chunksim_setup *setup, const char *option, const char *value,
                        chunksim_error *error);

/* Has whatever is run from this setup report its progress. */
void chunksim_setup_on_progress(chunksim_setup *setup, chunksim_progress *progress, void *context);

/* Has chunksim_tune() pass on its notes. Scenarios, replays and comparisons keep their own. */
void chunksim_setup_on_note(chunksim_setup *setup, chunksim_note_taker *take_note, void *context);

/* Has the calls into plug-ins watched. */
void chunksim_setup_watch_plugins(chunksim_setup *setup, chunksim_plugin_watcher *watcher,
                                  void *context);

/*
 * Places jobs with your own allocator, in place of any that is named other than by "against". It is
 * not copied, and loading checks it as it would a plug-in.
 */
void chunksim_setup_use_allocator(chunksim_setup *setup, const chunksim_allocator *allocator);

/* ---- Scenarios ---- */

typedef struct chunksim_scenario chunksim_scenario;

/* Loads and checks a setup's files, but leaves a trace's rows to the replay. NULL on failure. */
chunksim_scenario *chunksim_scenario_load(const chunksim_setup *setup, chunksim_error *error);

/* Frees a scenario, after all its replays. */
void chunksim_scenario_free(chunksim_scenario *scenario);

/* Note number `index` on what loading skipped, assumed or does not model. NULL past the last. */
const char *chunksim_scenario_note(const chunksim_scenario *scenario, size_t index);

/* ---- Replays ---- */

typedef struct chunksim_replay chunksim_replay;

/* A replay that has not run yet, or NULL when memory runs out. */
chunksim_replay *chunksim_replay_new(const chunksim_scenario *scenario);

/* Frees a replay. */
void chunksim_replay_free(chunksim_replay *replay);

/* Has the run write a record for each job and step, as CHUNKSIM_JSON or CHUNKSIM_CSV. */
void chunksim_replay_record_jobs(chunksim_replay *replay, chunksim_format format,
                                 chunksim_sink sink);

/* Has the run write its report as one HTML page, when it ends. */
void chunksim_replay_record_html(chunksim_replay *replay, chunksim_sink sink);

/* Has the run write Chrome trace JSON, with a track for each GPU. */
void chunksim_replay_record_timeline(chunksim_replay *replay, chunksim_sink sink);

/* Empties the sinks for jobs and the timeline. Returns false if it could not. */
typedef bool chunksim_rewinder(void *context);

/*
 * Lets the run take back what it has recorded, if the trace turns out not to be sorted. Without
 * this, a run that records jobs or a timeline reads the trace once more, to find that out first.
 */
void chunksim_replay_on_rewind(chunksim_replay *replay, chunksim_rewinder *rewinder, void *context);

/* Runs to the end, and writes what is recorded. Call this or one of the next two, once. */
bool chunksim_replay_run(chunksim_replay *replay, chunksim_error *error);

/* Runs up to the setup's "at", or not at all without one, and reports on the cluster then. */
bool chunksim_replay_inspect(chunksim_replay *replay, chunksim_error *error);

/* Runs to the end, and reports on the fate of the job so named. */
bool chunksim_replay_explain(chunksim_replay *replay, const char *job, chunksim_error *error);

/* Writes the report, as text or JSON. */
bool chunksim_replay_report(const chunksim_replay *replay, chunksim_format format,
                            chunksim_sink sink, chunksim_error *error);

/* Gives the number at a dotted path of the JSON report, such as "wait.p95". False if none. */
bool chunksim_replay_figure(const chunksim_replay *replay, const char *path, double *figure);

/* The hash of every start time and placement. NULL before a run. */
const char *chunksim_replay_digest(const chunksim_replay *replay);

/* Note number `index` from the run. NULL past the last. */
const char *chunksim_replay_note(const chunksim_replay *replay, size_t index);

/* "FILE:LINE: ... wanted X, got Y" for failed expectation number `index`. NULL past the last. */
const char *chunksim_replay_failure(const chunksim_replay *replay, size_t index);

/* ---- Comparisons, which replay one workload under several allocators, settings and seeds ---- */

typedef struct chunksim_comparison chunksim_comparison;

/* Loads the scenario of each variant; with "merge", the parts. NULL on failure. */
chunksim_comparison *chunksim_comparison_load(const chunksim_setup *setup, chunksim_error *error);

/* Frees a comparison. */
void chunksim_comparison_free(chunksim_comparison *comparison);

/* Has the run write the comparison as one HTML page. */
void chunksim_comparison_record_html(chunksim_comparison *comparison, chunksim_sink sink);

/* Runs every variant on every seed, on several threads. Call it once. */
bool chunksim_comparison_run(chunksim_comparison *comparison, chunksim_error *error);

/* Note number `index` from loading and running. NULL past the last. */
const char *chunksim_comparison_note(const chunksim_comparison *comparison, size_t index);

/* Writes the result, as text or JSON. A "shard" writes its part, whatever the format. */
bool chunksim_comparison_report(const chunksim_comparison *comparison, chunksim_format format,
                                chunksim_sink sink, chunksim_error *error);

/*
 * ---- Studies, which run many replays ----
 *
 * Each writes text or JSON, and returns a status, which it also puts in `error`.
 */

/*
 * Replays the setup's scenario files and folders, checks them, and writes the results as they come.
 * Returns the worst status among them. `error` has a message only if the study itself failed.
 * The options "update" and "junit" write files. With "watch" it goes on until the progress
 * function, which is also asked between replays with 0 jobs, stops it.
 */
chunksim_status chunksim_test(const chunksim_setup *setup, chunksim_format format,
                              chunksim_sink sink, chunksim_error *error);

/*
 * Proposes ChunkSizes and ChunkOrder from the setup's "topo" file or its cluster's links. With a
 * workload it also ranks lists of sizes. `error` has a message only on failure.
 */
chunksim_status chunksim_tune(const chunksim_setup *setup, chunksim_format format,
                              chunksim_sink sink, chunksim_error *error);

/*
 * Looks for a small scenario on which the setup's allocator goes wrong, and writes it as TOML.
 * `error` describes the outcome in any case. A loaded plug-in is tried in child processes, made
 * with fork().
 */
chunksim_status chunksim_hunt(const chunksim_setup *setup, chunksim_format format,
                              chunksim_sink sink, chunksim_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
