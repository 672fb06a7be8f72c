/* NVIDIA CloudAI's files, in the old form and today's. Keys that place nothing are skipped. */
#ifndef CHUNKSIM_SIM_INPUT_CLOUDAI_CLOUDAI_H
#define CHUNKSIM_SIM_INPUT_CLOUDAI_CLOUDAI_H

#include "sim/input/scenario/parts.h"

/* Whether a document is a system file. */
bool cloudai_is_system(const Value *document);

/* Adds a system's nodes, partitions and groups; or only its groups, if the cluster has nodes. */
bool cloudai_read_system(ClusterReading *reading, const Value *document);

/* Empties a document that is a test scenario, and gives its tests. Gives NULL for any other. */
bool cloudai_take_tests(Loader *loader, Value *document, Value **tests);

/* Adds the tests, which may be NULL, as listed jobs in the system's partition and reservation. */
bool cloudai_read_tests(ScenarioReading *reading, const Value *tests, const ClusterReading *system);

/* Reads an array of tables, or the old form's table of tables. */
bool cloudai_read_each(Loader *loader, const Value *list, ItemReader *read, void *context);

#endif
