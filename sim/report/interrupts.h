/* Keeps the signals that ask a program to end from landing at a bad moment. */
#ifndef CHUNKSIM_SIM_REPORT_INTERRUPTS_H
#define CHUNKSIM_SIM_REPORT_INTERRUPTS_H

#include <signal.h>

/*
 * Blocks them on this thread and the threads that it then starts. Returns the mask as it was. They
 * wait only if no other thread takes them, so the library starts all its threads under this.
 */
sigset_t interrupts_hold(void);

/* Puts that mask back. Signals that came meanwhile are delivered now. */
void interrupts_release(const sigset_t *before);

#endif
