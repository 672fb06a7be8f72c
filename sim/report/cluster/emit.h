/* Writes a cluster back as a file that reads in again to the same cluster. */
#ifndef CHUNKSIM_SIM_REPORT_CLUSTER_EMIT_H
#define CHUNKSIM_SIM_REPORT_CLUSTER_EMIT_H

#include "sim/input/cluster/cluster_file.h"

/* Appends a cluster file in TOML, with the scheduler that the cluster's own files named. */
void emit_toml(Text *out, const Cluster *cluster, const SiteScheduler *scheduler);

/* Appends a gres.conf, for a slurm.conf that has the same nodes. */
void emit_gres_conf(Text *out, const Cluster *cluster);

#endif
