/* A cluster being read from Slurm's files, and the steps that read it. */
#ifndef CHUNKSIM_SIM_INPUT_SLURM_SITE_H
#define CHUNKSIM_SIM_INPUT_SLURM_SITE_H

#include "model/node_classes.h"
#include "sim/input/cluster/cluster_file.h"
#include "sim/input/slurm/record.h"

typedef struct {
    ClusterReading *reading;
    Loader *loader;
    Cluster *cluster;
    const char *path;
    uint32_t first_node; /* those before it came from earlier files */
    bool is_scontrol;    /* the records are scontrol's, which has keys and states of its own */

    Record settings; /* the site-wide ones */
    NodeClasses node_sets;
    NodeClasses by_feature; /* made when a NodeSet first needs it */
    Interner unmodelled;    /* the subjects that have had their note */
} Site;

/* A site with nothing read yet. */
Site site_begin(ClusterReading *reading, const InputFile *file);

/* Applies `site->settings`, with Slurm's defaults for those that are absent. */
bool site_apply_settings(Site *site);

/* Notes a site-wide key that is probably mistyped, and refuses one that belongs to a record. */
bool site_check_setting(const Site *site, const Field *field);

/* Notes that a subject such as "preemption" is not modelled, the first time only. */
bool site_note_unmodelled(Site *site, const Field *field, const char *subject);

/* Notes the settings of the site or of a partition that change scheduling but are not modelled. */
bool site_note_record(Site *site, const Record *record);

/* Notes a node's or a partition's own SuspendTime, since only the site's is modelled. */
bool site_note_idle_time(Site *site, const Record *record);

/* Reads DefMemPerCPU and its kin over the defaults that are there. */
bool job_defaults_read(Loader *loader, const Record *record, JobDefaults *defaults);

/* Each of these three applies the setting that it is named for. */
bool site_read_fast_schedule(Site *site, const Field *field);
bool site_read_slurmd_parameters(Site *site, const Field *field);
bool site_read_return_to_service(Site *site, const Field *field);

/* Applies SuspendTime and its exceptions, once all nodes and partitions are there. */
bool site_apply_power_saving(Site *site);

/* Adds the nodes of a NodeName record. */
bool site_add_nodes(Site *site, const Record *record);

/* Applies a DownNodes record. */
bool site_mark_down(Site *site, const Record *record);

/* Adds a NodeSet record, once all nodes are there. */
bool site_add_node_set(Site *site, const Record *record);

/*
 * Appends the nodes of a list that may name NodeSets and ALL, in node order and once each. A
 * strange name is an error, unless `unknown` is there to gather such names.
 */
bool site_list_nodes(const Site *site, const Field *field, NodeList *nodes, Strings *unknown);

/* Adds a PartitionName record. One from scontrol replaces a partition of the same name. */
bool site_add_partition(Site *site, const Record *record);

/* Gives the site's nodes the sockets, links and chunks in the records of a gres.conf. */
bool site_apply_gres(Site *site, Place file, const Records *records);

/* Adds the switches or blocks in the records of a topology.conf, and passes over the other kind. */
bool site_add_topology(Site *site, TopologyKind kind, const Records *records);

/* Adds those of the records that are scontrol's reservations. */
bool site_add_reservations(Site *site, const Records *records);

/* Notes which of the site's nodes their chunk layouts have drained. */
bool site_note_layout_faults(const Site *site, Place place);

#endif
