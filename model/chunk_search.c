#include "model/chunk_search.h"

#include "model/chunk_search_avx2.h"
#include "model/chunk_search_census.h"
#include "model/chunk_search_fields.h"

/* The lowest free chunk that starts at `from` or later, or NONE. */
INLINED uint32_t next_chunk(const Domain *domain, const Word *free, const ChunkLevel *level,
                            uint32_t from)
{
    bool carry = false;
    Word wanted = ~(Word)0 << from % WORD_BITS;
    for (uint32_t i = from / WORD_BITS; i * WORD_BITS < domain->count; i++, wanted = ~(Word)0) {
        Word chunks = free_chunks(level, i, free[i] & wanted, &carry);
        if (chunks != 0)
            return lowest_start(chunks, i, level->size);
    }
    return NONE;
}

static uint32_t first_across_words(const Domain *domain, const Word *free, const ChunkLevel *level)
{
    return next_chunk(domain, free, level, 0);
}

static uint32_t first_of_words(const Domain *domain, const Word *free, const ChunkLevel *level)
{
    uint32_t last = (domain->count - 1) / WORD_BITS;
    uint32_t i = 0;
    while (i < last && lowest_full_field(level->fields, free[i]) == 0)
        i++;
    return first_in_word(level, free, i);
}

uint32_t chunk_first_fit(const Domain *domain, const Word *free, uint32_t level)
{
    const ChunkLevel *own = &domain->levels[level];
    return domain->count <= WORD_BITS ? first_in_word(own, free, 0)
                                      : own->first_fit(domain, free, own);
}

uint32_t chunk_levels(const Domain *domain, const Word *free)
{
    uint32_t levels = 0;
    if (domain->count <= WORD_BITS)
        for (uint32_t level = 0; level < domain->level_count; level++)
            levels += full_fields(domain->levels[level].fields, free[0]) != 0;
    else
        while (levels < domain->level_count && chunk_first_fit(domain, free, levels) != NONE)
            levels++;
    return levels;
}

/* A free chunk, and how many other devices are free in its parent. */
typedef struct {
    uint32_t start, others;
} Candidate;

/* Takes a device from every parent at once, until one has nothing left but its first chunk. */
INLINED Candidate best_in_word(const ChunkLevel *level, const ChunkLevel *parent, const Word *free,
                               uint32_t word)
{
    ChunkFields parents = parent->fields;
    Word chunks = full_fields(level->fields, free[word]);
    Word firsts = chunks ^ without_lowest_of_each(parents, chunks);
    Word others = free[word] ^ (2 * firsts - (firsts >> (level->size - 1)));
    /* Wholly free parents are the worst fit there is, and need no counting. */
    Word open = nonempty_fields(parents, chunks) & ~full_fields(parents, free[word]);
    uint32_t taken = open != 0 ? 0 : parent->size - level->size;
    for (;; taken++, others = without_lowest_of_each(parents, others)) {
        Word emptied = open & ~nonempty_fields(parents, others);
        Word starts = emptied >> (parent->size - 1) | (open == 0);
        if (starts != 0)
            return (Candidate){lowest_start(chunks & (starts | -starts), word, level->size), taken};
    }
}

static uint32_t best_of_word(const Domain *domain, const Word *free, const ChunkLevel *level)
{
    return best_in_word(level, &domain->levels[level->parent], free, 0).start;
}

static uint32_t best_of_words(const Domain *domain, const Word *free, const ChunkLevel *level)
{
    Candidate best = {NONE, NONE};
    for (uint32_t i = 0; i * WORD_BITS < domain->count && best.others > 0; i++) {
        if (full_fields(level->fields, free[i]) == 0)
            continue;
        Candidate own = best_in_word(level, &domain->levels[level->parent], free, i);
        best = own.others < best.others ? own : best;
    }
    return best.start;
}

static uint32_t best_of_parents(const Domain *domain, const Word *free, const ChunkLevel *level)
{
    uint32_t parent_size = domain->levels[level->parent].size;
    Candidate best = {NONE, NONE};
    for (uint32_t at, end = 0;
         best.others > 0 && (at = next_chunk(domain, free, level, end)) != NONE;) {
        end = at - at % parent_size + parent_size;
        uint32_t others = bits_count_range(free, end - parent_size, end) - level->size;
        if (others < best.others)
            best = (Candidate){at, others};
    }
    return best.start;
}

static void choose_portable_fits(Domain *domain)
{
    for (uint32_t i = 0; i < domain->level_count; i++) {
        ChunkLevel *level = &domain->levels[i];
        level->first_fit = level->straddles_words ? first_across_words : first_of_words;
        if (domain->levels[level->parent].straddles_words)
            level->best_fit = best_of_parents;
        else
            level->best_fit = domain->count <= WORD_BITS ? best_of_word : best_of_words;
    }
}

bool chunk_choose_searches(Domain *domain, Arena *arena, ChunkInstructions instructions)
{
    bool is_native = instructions == CHUNK_NATIVE;
    choose_portable_fits(domain);
    return chunk_choose_census(domain, arena, is_native && HAS_POPCOUNT) &&
           (!is_native || chunk_prefer_avx2_fits(domain, arena));
}

void chunk_positions(const Domain *domain, const Word *gpus, Word *positions)
{
    uint32_t end = domain->first + domain->count;
    if (domain->first == 0 && !domain->position_of) {
        for (uint32_t i = 0; i < bits_words(end); i++)
            positions[i] = gpus[i] & word_of_range(i, 0, end);
        return;
    }
    bits_clear(positions, bits_words(domain->count));
    for (uint32_t gpu = bits_next(gpus, bits_words(end), domain->first); gpu < end;
         gpu = bits_next(gpus, bits_words(end), gpu + 1))
        bits_add(positions, domain_position(domain, gpu));
}
