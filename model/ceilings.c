#include "model/ceilings.h"

bool ceilings_init(Ceilings *ceilings, Arena *arena, uint32_t words)
{
    for (ceilings->leaves = 1; ceilings->leaves < words;)
        ceilings->leaves *= 2;
    ceilings->tree = ARENA_NEW(arena, Ceiling, (size_t)2 * ceilings->leaves);
    return ceilings->tree != NULL;
}

void ceilings_raise(const Ceilings *ceilings, uint32_t word, Ceiling least)
{
    Ceiling *tree = ceilings->tree;
    for (uint32_t at = ceilings->leaves + word; at > 0 && !ceiling_covers(tree[at], least); at /= 2)
        tree[at] = ceiling_over(tree[at], least);
}

void ceilings_lower(const Ceilings *ceilings, uint32_t word, Ceiling most)
{
    Ceiling *tree = ceilings->tree;
    for (uint32_t at = ceilings->leaves + word; at > 0 && !ceiling_covers(most, tree[at]);
         at /= 2) {
        tree[at] = most;
        most = ceiling_over(most, tree[at ^ 1U]);
    }
}

uint32_t ceilings_next(const Ceilings *ceilings, uint32_t from, Ceiling need)
{
    if (from >= ceilings->leaves)
        return NONE;
    uint32_t at = ceilings->leaves + from;
    do {
        at >>= __builtin_ctz(at); /* to the widest stretch that begins there */
        while (at < ceilings->leaves && ceiling_covers(ceilings->tree[at], need))
            at = 2 * at + !ceiling_covers(ceilings->tree[(size_t)2 * at], need);
        if (ceiling_covers(ceilings->tree[at], need))
            return at - ceilings->leaves;
        at++;
    } while ((at & (at - 1)) != 0); /* a power of two lies past the end of its level */
    return NONE;
}
