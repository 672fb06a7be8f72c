#include "sim/input/cluster/words.h"

#include "model/cluster.h"

const char *const NODE_START_WORDS[] = {[NODE_STARTS_UP] = "up",
                                        [NODE_STARTS_DRAINED] = "drain",
                                        [NODE_STARTS_DOWN] = "down",
                                        [NODE_STARTS_FUTURE] = "future",
                                        NULL};

const char *const PARTITION_STATE_WORDS[] = {[PARTITION_UP] = "up",
                                             [PARTITION_DOWN] = "down",
                                             [PARTITION_DRAIN] = "drain",
                                             [PARTITION_INACTIVE] = "inactive",
                                             NULL};

const char *const LIMIT_POLICY_WORDS[] = {[LIMITS_REJECT_IF_ALL] = "reject",
                                          [LIMITS_REJECT_IF_ANY] = "reject-if-any",
                                          [LIMITS_HOLD] = "wait",
                                          NULL};

const char *const RESERVATION_FLAG_WORDS[] = {"ignore_jobs", "maint",   "flex",
                                              "magnetic",    "overlap", NULL};
