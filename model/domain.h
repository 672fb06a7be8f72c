/* A domain: the GPUs of one type on one node, and the chunks that they form. */
#ifndef CHUNKSIM_MODEL_DOMAIN_H
#define CHUNKSIM_MODEL_DOMAIN_H

#include "model/base/bits.h"
#include "model/base/error.h"

enum {
    MAX_CHUNKED_DEVICES = 1024,
    CHUNK_WORDS = MAX_CHUNKED_DEVICES / WORD_BITS,
    MAX_CHUNK_LEVELS = 11, /* each is at least twice the one before, from 1 to 1024 */
    MAX_TABLED_DEVICES = 8,
    MAX_TABLED_LEVELS = 4,
};

typedef VECTOR(int64_t) Numbers;

/* ChunkSizes and ChunkOrder as they were written. No sizes, no chunks. */
typedef struct {
    Numbers sizes;
    Numbers order; /* the device at each position; empty for device order */
} ChunkLayout;

/* The first and the last position of each chunk in one word. */
typedef struct {
    Word starts, ends;
} ChunkFields;

typedef struct Domain Domain;
typedef struct ChunkLevel ChunkLevel;
typedef struct ByteFits ByteFits;
typedef struct ByteTallies ByteTallies;

/* The searches behind chunk_search.h. Each is chosen once, for the layout and the processor. */
typedef uint32_t ChunkSearch(const Domain *domain, const Word *free, const ChunkLevel *level);
typedef uint32_t ChunkCensus(const Domain *domain, const Word *free, uint16_t *counts);

struct ChunkLevel {
    uint32_t size;
    uint8_t parent;            /* the level of the next configured size; itself if there is none */
    bool straddles_words;      /* some chunk lies in more than one word */
    ChunkFields fields;        /* of the first word, and unless chunks straddle, of every word */
    const Word *starts, *ends; /* of the whole domain */
    ChunkSearch *first_fit, *best_fit;
    const ByteFits *byte_fits; /* for those two, if they work on vectors */
};

/* All that is asked about one set of free devices in a small domain, worked out beforehand. */
typedef struct {
    uint8_t free;
    uint8_t largest;                     /* free chunk; outside a chunk domain, the free count */
    uint8_t levels;                      /* that have a free chunk */
    uint8_t bucket;                      /* in the free index */
    uint8_t best_fit[MAX_TABLED_LEVELS]; /* the position, at each of those levels */
} Pattern;

struct Domain {
    const char *type; /* "" for GPUs with no type */
    uint32_t first;   /* the node's index of the domain's device 0 */
    uint32_t count;
    ChunkLayout layout;
    ChunkLayout unfit_layout; /* one that was written but cannot be used; then `layout` is empty */

    /* From domain_prepare(). The levels are the sizes, then the whole domain if that is larger. */
    uint32_t level_count;
    ChunkLevel levels[MAX_CHUNK_LEVELS];
    const uint16_t *device_at;   /* by position; NULL for device order */
    const uint16_t *position_of; /* by device; NULL for device order */
    const Pattern *patterns;     /* by its free positions as a number; NULL if it is too large */
    ChunkCensus *census;
    const ByteTallies *byte_tallies; /* for `census`; NULL if it has no use for them */
};

/* Appends numbers, with `separator` between them. */
void numbers_describe(const Numbers *numbers, const char *separator, Text *out);

/* Whether the sizes could be those of some domain. If not, says why. */
bool chunk_sizes_check(const Numbers *sizes, Place place, Error *error);

/* Whether the order could be that of some domain with these sizes. If not, says why. */
bool chunk_order_check(const ChunkLayout *layout, Place place, Error *error);

/* Whether a layout that passed both checks suits `devices` devices. If not, says why. */
bool chunk_layout_fits(const ChunkLayout *layout, uint32_t devices, Place place, Error *error);

/* Works out the levels and positions of a domain whose layout fits. False when memory runs out. */
bool domain_prepare(Domain *domain, Arena *arena);

/* The level whose chunks hold `size` devices, or NONE. */
uint32_t domain_level(const Domain *domain, uint32_t size);

/* Appends "gpu:a100:sizes=2/4;order=0/2/1/3", as Slurm shows a chunked domain. */
void domain_describe(const Domain *domain, Text *out);

static inline bool domain_is_chunked(const Domain *domain)
{
    return domain->level_count > 0;
}

/* Numbers what a domain can have free, in order of largest chunk and then of free count. */
static inline uint32_t domain_bucket(const Domain *domain, uint32_t levels, uint32_t free)
{
    return levels * (domain->count + 1) + free;
}

/* The largest free chunk, if `levels` levels have one; outside a chunk domain, the free count. */
static inline uint32_t domain_largest(const Domain *domain, uint32_t levels, uint32_t free)
{
    if (!domain_is_chunked(domain))
        return free;
    return levels > 0 ? domain->levels[levels - 1].size : 0;
}

/* Its layout as it was written, whether or not that fits. */
static inline const ChunkLayout *domain_written_layout(const Domain *domain)
{
    return domain_is_chunked(domain) ? &domain->layout : &domain->unfit_layout;
}

/* The node's index of the GPU at a position. */
static inline uint32_t domain_gpu_at(const Domain *domain, uint32_t position)
{
    return domain->first + (domain->device_at ? domain->device_at[position] : position);
}

/* The position of a GPU of the domain, given the node's index of it. */
static inline uint32_t domain_position(const Domain *domain, uint32_t gpu)
{
    return domain->position_of ? domain->position_of[gpu - domain->first] : gpu - domain->first;
}

static inline bool domain_has(const Domain *domain, uint32_t gpu)
{
    return gpu >= domain->first && gpu - domain->first < domain->count;
}

#endif
