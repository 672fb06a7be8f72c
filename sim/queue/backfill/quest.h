/* One search of the agenda, for the nodes on which a job could start first. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_QUEST_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_QUEST_H

#include "sim/queue/backfill/columns.h"

/* A job of so many nodes or more, and so large a part of the cluster, looks at every node. */
enum { FEWEST_FOR_SCAN = 32, NODES_PER_WANTED = 8 };

typedef struct {
    Time start;
    uint32_t node;
} Candidate;

typedef struct {
    const Agenda *agenda;
    Column *column;
    const Column *amount; /* for a job that asks for no memory, `column` again */
    bool needs_more_cpus; /* on some nodes, than the round count of `column` */
    const Attempt *attempt;
    const Reservation *reservation; /* the job's own, or NULL */
    Time limit;
    size_t wanted;   /* nodes */
    Time from, last; /* the starts that are still of interest */
    /* As many as are wanted, with the latest first; and then a further one. Space for all nodes. */
    Candidate *candidates;
    size_t count;
    Time *starts; /* scratch, with a place for each node */
} Quest;

/*
 * Lists as many nodes as are wanted that could each start by the soonest time, and one more if that
 * ties. The first has that time, and `last` comes forward to about it.
 */
void quest_list(Quest *quest);

/* Whether all the nodes listed could still start at `from`, which is no sooner than any could. */
bool quest_start_together(const Quest *quest);

/* As quest_list(), among some nodes. It visits each, until fewer than `least` could be listed. */
void quest_list_among(Quest *quest, NodeBatches nodes, size_t least);

#endif
