/* Hints for the compiler and the processor, for where a profile has shown that they pay. */
#ifndef CHUNKSIM_MODEL_BASE_HINTS_H
#define CHUNKSIM_MODEL_BASE_HINTS_H

#include <stddef.h>
#include <stdint.h>

/* Is compiled anew into each caller, so that constant arguments fold its branches away. */
#define INLINED static inline __attribute__((always_inline))

/* Stays out of its caller, whose common case then needs fewer registers and no large frame. */
#define APART __attribute__((noinline))

/* The same for a function that hardly ever runs, so that its callers spend nothing on the call. */
#define RARE __attribute__((noinline, cold))

/*
 * Has all that it calls compiled into it, from any file, but for what stays APART. Keep rare work
 * APART: it is copied at every call, and a function that grows huge is compiled worse throughout.
 */
#define FLATTENED __attribute__((flatten))

/*
 * A function WITH_POPCOUNT counts bits in one instruction, and may be called only if HAS_POPCOUNT.
 * Only x86-64 needs telling. (target_clones would do both, but crashes gcc 12's link-time pass.)
 */
#ifdef __x86_64__
#define WITH_POPCOUNT __attribute__((target("popcnt")))
#define HAS_POPCOUNT __builtin_cpu_supports("popcnt")
#else
#define WITH_POPCOUNT
#define HAS_POPCOUNT 0
#endif

/* Likewise for AVX2 and the bit instructions that came with it. Only x86-64 has WITH_AVX2. */
#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define HAS_AVX2                                                        \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && \
     __builtin_cpu_supports("bmi2"))
/* Before the Zen 3, AMD's processors took longer over pdep than a loop does. */
#define HAS_QUICK_PDEP \
    (HAS_AVX2 && !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h"))
#else
#define HAS_QUICK_PDEP 0
#endif

/* The common case then runs straight on, without a jump. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The value itself. The compiler cannot regroup what leads to it with what follows. */
INLINED uint64_t settled(uint64_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

/* Has the processor fetch so many bytes, a constant, ahead of their use. They need not exist. */
INLINED void prefetch(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
#pragma GCC unroll 16
    for (size_t offset = 0; offset < size + CACHE_LINE - 1; offset += CACHE_LINE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): adding to a null pointer is undefined */
        __builtin_prefetch((const void *)((uintptr_t)start + offset));
}

#endif
