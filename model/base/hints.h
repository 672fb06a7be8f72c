/* Tells the compiler what to inline, where a profile has shown that its own choice is slower. */
#ifndef CHUNKSIM_MODEL_BASE_HINTS_H
#define CHUNKSIM_MODEL_BASE_HINTS_H

/* Is compiled anew into each caller, so that constant arguments fold its branches away. */
#define INLINED static inline __attribute__((always_inline))

/* Stays out of its caller, whose common case then needs fewer registers and no large frame. */
#define APART __attribute__((noinline))

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
