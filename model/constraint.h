/* Slurm's feature expressions: "a&b", "(a|b)&c", "[rack1|rack2]", "[a*1&b*2]". */
#ifndef CHUNKSIM_MODEL_CONSTRAINT_H
#define CHUNKSIM_MODEL_CONSTRAINT_H

#include "model/cluster.h"
#include "model/rule.h"

/* So many of a job's nodes must come from this set. */
typedef struct {
    const Word *nodes;
    uint32_t count;
} NodeQuota;

typedef VECTOR(NodeQuota) NodeQuotas;
typedef VECTOR(const Word *) NodeSets;

typedef struct {
    bool is_valid;         /* well formed, and each feature is on some node */
    const Word *nodes;     /* that the job may use */
    NodeSets alternatives; /* if any, all its nodes lie in one of these; first choice first */
    NodeQuotas quotas;     /* its terms with counts */
    /*
     * A node fills only one count. That can be arranged exactly if every group of terms has the sum
     * of its counts among their nodes (Hall's theorem). A group comes after those that are part of
     * it.
     */
    NodeQuotas group_quotas;
} Constraint;

/* Whether an expression, which may be NULL, names a feature anywhere. */
bool constraint_names(const char *text, const char *feature);

/* Works out what `text` means on a finished cluster. False when memory runs out. */
bool constraint_resolve(Constraint *constraint, const Cluster *cluster, Arena *arena,
                        const char *text);

#endif
