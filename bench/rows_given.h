/* The rows for what the user gives to be measured: a peer, a plug-in, or other builds. */
#ifndef CHUNKSIM_BENCH_ROWS_GIVEN_H
#define CHUNKSIM_BENCH_ROWS_GIVEN_H

#include "bench/lister.h"

/* Adds those that the options name. */
void rows_add_given(Lister *lister);

#endif
