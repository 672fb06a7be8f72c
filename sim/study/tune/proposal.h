/* A chunk layout for each kind of GPUs whose links are known. */
#ifndef CHUNKSIM_SIM_STUDY_TUNE_PROPOSAL_H
#define CHUNKSIM_SIM_STUDY_TUNE_PROPOSAL_H

#include "model/cluster.h"
#include "sim/input/cluster/link_table.h"

typedef struct {
    const char *nodes; /* a hostlist, or NULL without a cluster */
    const char *type;  /* "" for none */
    uint32_t first;    /* the node's index of device 0 */
    LinkTable table;
    ChunkLayout layout;
} Proposal;

typedef VECTOR(Proposal) Proposals;

/* Where links come from. There is a table, a cluster or both. */
typedef struct {
    const LinkTable *table; /* with a cluster, it stands for each domain with as many GPUs */
    const Cluster *cluster;
    bool takes_unlinked; /* domains without link data get a proposal too */
    Numbers sizes;       /* to find the order for; empty to find the sizes too */
} ProposalTerms;

/* Makes at least one proposal, or fails. Those for the most GPUs come first. */
bool proposals_make(Proposals *proposals, Loader *loader, const ProposalTerms *terms);

/* Appends the line for gres.conf, without a newline. */
void proposal_add_gres_line(Text *out, const Proposal *proposal);

static inline bool proposal_is_exact(const Proposal *proposal)
{
    return proposal->table.matrix.count <= MAX_EXACT_DEVICES;
}

#endif
