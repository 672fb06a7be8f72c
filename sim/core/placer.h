/* Asks the replay's allocator for placements, and checks what it proposes. */
#ifndef CHUNKSIM_SIM_CORE_PLACER_H
#define CHUNKSIM_SIM_CORE_PLACER_H

#include <chunksim/chunksim.h>

#include "model/search.h"
#include "sim/core/cohorts.h"
#include "sim/core/job.h"

typedef struct Replay Replay;

typedef struct {
    const char *key, *value;
} Parameter;

/* On what terms code from outside is run. */
typedef struct {
    bool trusts_files; /* to name such code */
    Time timeout;      /* for one decision */
    chunksim_plugin_watcher *watcher;
    void *watcher_context;
} PluginTerms;

/* An allocator as a user chose it. */
typedef struct {
    const chunksim_allocator *allocator;
    VECTOR(Parameter) parameters;
    Place place;
    PluginTerms terms;
    void *library;                /* of a plug-in, or NULL */
    const char *command, *folder; /* of an allocator in another process, or NULL */
    Strings files;                /* that its code is in */
} AllocatorChoice;

struct chunksim_view {
    Replay *replay;
    const State *state;
    Time now;
    bool is_trial;
    const Job *job; /* being placed, or NULL */
    const Attempt *attempt;
};

struct chunksim_plan {
    Plan *plan;
    bool is_walking;
};

struct chunksim_pick {
    Pick *pick;
};

/* What an allocator says that a node would cost. */
typedef struct {
    double cost, bias;
    uint32_t weight, node;
} Bid;

typedef struct RoomMemo RoomMemo;

typedef struct {
    const chunksim_allocator *allocator;
    void *self;
    const PluginTerms *watched_on; /* or NULL */
    bool has_started;
    bool is_aligned, is_complete, is_impartial;
    /* It sees only the job and the nodes with room, and for a one-node job ranks each alone. */
    bool is_nearsighted;
    chunksim_view view;
    chunksim_plan plan;
    chunksim_pick pick;
    Chooser chooser;
    Search search;
    RoomMemo *room_memos; /* made by the first chunksim_plan_list() */
    uint32_t room_memo_count;
    bool *is_parameter_read;
    VECTOR(Bid) bids;
    Cohorts cohorts; /* made when they are first of use */

    /* What ended the replay, if the allocator broke a rule. */
    Breach breach;
    const Job *breaching_job;
} Placer;

/* Starts the allocator. False if it failed, or left a parameter unread. */
bool placer_start(Replay *replay);

/* Stops the allocator, if it was started. */
void placer_stop(Placer *placer);

/* The attempt to place a waiting job in `state`, off the `barred` nodes if there are any. */
Attempt placer_attempt(const Placer *placer, const Entry *entry, const State *state,
                       const Word *barred);

/* Asks for a placement now. If there is one, it is legal, and is in the job's `placement`. */
bool placer_propose(Replay *replay, Entry *entry, const Word *barred);

/* The same, as far as reservations allow, and off the `hidden` nodes if there are any. */
bool placer_offer(Replay *replay, Entry *entry, const Word *hidden);

/* Asks whether the job would fit at time `at`. If so, its nodes are in the search's plan. */
bool placer_try(Replay *replay, const Entry *entry, const Attempt *attempt, Time at);

/* The first job of the only line, if it has a legal placement now but still waits. Else NULL. */
const Job *placer_find_refused(Replay *replay);

/* Calls one of the allocator's notifications, if it has that one. */
void placer_notify(Replay *replay,
                   void (*hook)(void *, const chunksim_view *, const chunksim_job *),
                   const Job *job);

#endif
