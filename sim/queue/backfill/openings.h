/* Reads from the agenda when a job could start at the soonest, without trying the times before. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H

#include "sim/queue/backfill/quest.h"

/* The first time at which enough nodes might have room for a job, for as long as its limit. */
typedef struct {
    Time start;   /* NEVER if there is none */
    bool is_sure; /* they do have room, and are just as many as it needs */
} Opening;

/* It must not move. */
typedef struct {
    Agenda *agenda;
    RoomColumns rooms;
    Columns amounts;
    Candidate *candidates; /* for the quest, as are `starts` */
    Time *starts;
    NodeList listed;
    /* Of the last search. */
    Attempt attempt;
    Quest quest;
    /* If it had to go region by region, those with enough nodes at the opening. */
    VECTOR(NodeBatches) regions;
} Openings;

enum { SURPLUS_NODES = 16 };

/* Makes zeroed openings ready to read an agenda. False when memory runs out. */
bool openings_init(Openings *openings, Agenda *agenda);

/* Finds the first from `from` to `last`. False when memory runs out. */
bool openings_find(Openings *openings, const Entry *entry, Time from, Time last, Opening *opening);

/*
 * All the nodes that the job might be given at the opening just found; or none, if they are at
 * least SURPLUS_NODES more than it needs. Call it once at most. The list lasts until the next
 * search.
 */
const NodeList *openings_list(Openings *openings);

#endif
