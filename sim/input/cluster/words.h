/* The words of a cluster's TOML, by the numbers that they stand for. Each list ends with NULL. */
#ifndef CHUNKSIM_SIM_INPUT_CLUSTER_WORDS_H
#define CHUNKSIM_SIM_INPUT_CLUSTER_WORDS_H

extern const char *const NODE_START_WORDS[];
extern const char *const PARTITION_STATE_WORDS[];
extern const char *const LIMIT_POLICY_WORDS[];
extern const char *const RESERVATION_FLAG_WORDS[]; /* by the number of the flag's bit */

#endif
