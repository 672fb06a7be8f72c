/*
 * A page may have holes, so that taking an entry out moves no other. Pages are never merged, and
 * are given back once they are empty.
 */
#include "sim/core/roster.h"

#include "model/base/bits.h"
#include "model/base/hints.h"

enum { SLOTS = 8, ALL_SLOTS = (1U << SLOTS) - 1 };

#define LEAST_OF_NONE ((Least){INT64_MAX, NEVER})
#define PASSES_NOTHING ((Filter){INT64_MIN, 0, 0})

struct RosterPage {
    Seat seat; /* first, so that each is the other; of a spare page, it holds the next */
    Word used; /* the slots */
    bool is_leaf;
    Reason reason; /* that all the entries below have, and so the pages; REASON_NONE if unknown */
    Filter barren; /* passes no entry below: the last that a search brought here in vain */
    Least least[SLOTS];
    Seat *below[SLOTS];  /* entries if it is a leaf, or else pages */
    SortKey keys[SLOTS]; /* of the entries; or from which on keys go below a slot that is not the
                            first */
};

/* What a slot holds. */
typedef struct {
    Seat *below;
    SortKey key;
    Least least;
} Row;

/* NULL when memory runs out. */
static inline RosterPage *take_page(RosterPages *pages, bool is_leaf)
{
    RosterPage *page = pages->spare;
    if (LIKELY(page))
        pages->spare = page->seat.page;
    else if (!(page = ARENA_NEW(pages->arena, RosterPage, 1)))
        return NULL;
    page->seat.page = NULL;
    page->used = 0;
    page->is_leaf = is_leaf;
    page->reason = REASON_NONE;
    page->barren = PASSES_NOTHING;
    return page;
}

static inline void give_back(RosterPages *pages, RosterPage *page)
{
    page->seat.page = pages->spare;
    pages->spare = page;
}

static inline void write_row(RosterPage *page, uint32_t slot, Row row)
{
    page->used |= (Word)1 << slot;
    page->below[slot] = row.below;
    page->keys[slot] = row.key;
    page->least[slot] = row.least;
    *row.below = (Seat){page, slot};
}

static void move_row(RosterPage *from, uint32_t slot, RosterPage *to, uint32_t new_slot)
{
    from->used ^= (Word)1 << slot;
    write_row(to, new_slot, (Row){from->below[slot], from->keys[slot], from->least[slot]});
}

static inline Least lesser(Least a, Least b)
{
    return (Least){min_i64(a.memory, b.memory), min_i64(a.limit, b.limit)};
}

static inline Least least_of(const RosterPage *page)
{
    Least least = LEAST_OF_NONE;
    for (Word left = page->used; left != 0; left &= left - 1)
        least = lesser(least, page->least[word_lowest(left)]);
    return least;
}

/* Returns whether that is news. */
static inline bool set_least(Least *known, Least least)
{
    bool is_news = (known->memory != least.memory) | (known->limit != least.limit);
    *known = least;
    return is_news;
}

/* Brings what is known above a page in line with its slots. */
static inline void summarise_upwards(Roster *roster, const RosterPage *page)
{
    for (; page->seat.page; page = page->seat.page)
        if (!set_least(&page->seat.page->least[page->seat.slot], least_of(page)))
            return;
    roster->least = least_of(page);
}

/* The same for a page that has only gained a row, which spares reading the others. */
static inline void lower_upwards(Roster *roster, const RosterPage *page, Least least)
{
    for (; page->seat.page; page = page->seat.page) {
        Least *known = &page->seat.page->least[page->seat.slot];
        if (!set_least(known, lesser(*known, least)))
            return;
    }
    roster->least = lesser(roster->least, least);
}

static inline void forget_reason(RosterPage *page)
{
    for (; page && UNLIKELY(page->reason != REASON_NONE); page = page->seat.page)
        page->reason = REASON_NONE;
}

/* For a page that has gained an entry. */
static inline void forget_barren(RosterPage *page, Least gained)
{
    for (; page; page = page->seat.page)
        if (filter_passes(&page->barren, gained))
            page->barren = PASSES_NOTHING;
}

/* Moves the rows of a page that is not full apart, before a slot. Returns the hole between them. */
static uint32_t open_hole(RosterPage *page, uint32_t slot)
{
    uint32_t hole = slot + word_lowest(~page->used >> slot);
    if (hole < SLOTS) {
        for (; hole > slot; hole--)
            move_row(page, hole - 1, page, hole);
        return slot;
    }
    hole = 0;
    for (Word left = page->used & (((Word)1 << slot) - 1); left != 0; left &= left - 1)
        move_row(page, word_lowest(left), page, hole++);
    return hole;
}

static bool make_room(Roster *roster, RosterPages *pages, Seat *seat, SortKey key);

static bool add_top(Roster *roster, RosterPages *pages)
{
    RosterPage *top = take_page(pages, false);
    if (!top)
        return false;
    write_row(top, 0, (Row){&roster->top->seat, roster->top->keys[0], roster->least});
    roster->top = top;
    return true;
}

/* Splits a full page, and follows a seat in it. Jobs mostly join at the back, which moves no row.
 */
static bool split(Roster *roster, RosterPages *pages, Seat *seat, SortKey key)
{
    RosterPage *page = seat->page;
    uint32_t kept = key_precedes(roster->last->key, key) ? SLOTS : SLOTS / 2;
    SortKey border = kept < SLOTS ? page->keys[kept] : key;
    RosterPage *next = take_page(pages, page->is_leaf);
    if (!next || (page == roster->top && !add_top(roster, pages)))
        return false;
    Seat above = {page->seat.page, page->seat.slot + 1};
    if (!make_room(roster, pages, &above, border))
        return false;
    write_row(above.page, above.slot, (Row){&next->seat, border, LEAST_OF_NONE});
    for (uint32_t slot = kept; slot < SLOTS; slot++)
        move_row(page, slot, next, slot - kept);
    summarise_upwards(roster, next);
    summarise_upwards(roster, page);
    if (seat->slot > kept || kept == SLOTS)
        *seat = (Seat){next, seat->slot - kept};
    return true;
}

/* Turns the seat that a key belongs just before into a hole for it. False without memory. */
APART static bool make_room(Roster *roster, RosterPages *pages, Seat *seat, SortKey key)
{
    if (seat->page->used == ALL_SLOTS && !split(roster, pages, seat, key))
        return false;
    seat->slot = open_hole(seat->page, seat->slot);
    return true;
}

/* Those of some slots whose keys come no later than this one. */
static inline Word slots_up_to(const RosterPage *page, Word slots, SortKey key)
{
    Word later = slots;
    while (later != 0 && !key_precedes(key, page->keys[word_lowest(later)]))
        later &= later - 1;
    return slots ^ later;
}

/* The seat in a leaf that follows the keys up to this one. */
static Seat find_seat(RosterPage *page, SortKey key)
{
    while (!page->is_leaf) {
        Word first = page->used & -page->used;
        page = (RosterPage *)
                   page->below[word_highest(first | slots_up_to(page, page->used ^ first, key))];
    }
    Word earlier = slots_up_to(page, page->used, key);
    return (Seat){page, earlier ? word_highest(earlier) + 1 : 0};
}

bool roster_add(Roster *roster, RosterPages *pages, Entry *entry)
{
    Row row = {&entry->seat, entry->key, {entry->memory, entry->limit}};
    if (roster->count == 0) {
        RosterPage *top = take_page(pages, true);
        if (!top)
            return false;
        write_row(top, 0, row);
        *roster = (Roster){top, entry, entry, 1, row.least};
        return true;
    }
    bool is_last = key_precedes(roster->last->key, entry->key);
    Seat seat = LIKELY(is_last) ? (Seat){roster->last->seat.page, roster->last->seat.slot + 1}
                                : find_seat(roster->top, entry->key);
    forget_reason(seat.page);
    if (UNLIKELY(!is_last || seat.slot == SLOTS) && !make_room(roster, pages, &seat, entry->key))
        return false;
    write_row(seat.page, seat.slot, row);
    lower_upwards(roster, seat.page, row.least);
    forget_barren(seat.page, row.least);
    roster->count++;
    if (LIKELY(is_last))
        roster->last = entry;
    else if (key_precedes(entry->key, roster->first->key))
        roster->first = entry;
    return true;
}

INLINED Entry *entry_at_end(const RosterPage *page, uint32_t (*end_of)(Word))
{
    while (!page->is_leaf)
        page = (const RosterPage *)page->below[end_of(page->used)];
    return (Entry *)page->below[end_of(page->used)];
}

/* Gives back an empty page, and those above that it leaves empty. Returns the first that stays. */
APART static RosterPage *drop_page(Roster *roster, RosterPages *pages, RosterPage *page)
{
    while (page->used == 0) {
        Seat seat = page->seat;
        give_back(pages, page);
        page = seat.page;
        page->used ^= (Word)1 << seat.slot;
    }
    while (page == roster->top && !page->is_leaf && (page->used & (page->used - 1)) == 0) {
        roster->top = (RosterPage *)page->below[word_lowest(page->used)];
        roster->top->seat.page = NULL;
        give_back(pages, page);
        page = roster->top;
    }
    return page;
}

void roster_remove(Roster *roster, RosterPages *pages, Entry *entry)
{
    RosterPage *page = entry->seat.page;
    if (--roster->count == 0) {
        give_back(pages, page);
        *roster = (Roster){0};
        return;
    }
    page->used ^= (Word)1 << entry->seat.slot;
    if (UNLIKELY(page->used == 0))
        page = drop_page(roster, pages, page);
    summarise_upwards(roster, page);
    if (roster->first == entry)
        roster->first = entry_at_end(roster->top, word_lowest);
    else if (roster->last == entry)
        roster->last = entry_at_end(roster->top, word_highest);
}

static inline bool passes_no_more(const Filter *filter, const Filter *other)
{
    return filter->below <= other->below && filter->short_limit <= other->short_limit &&
           filter->long_below <= other->long_below;
}

/* The searches give a seat in a leaf, or this. */
#define NO_SEAT ((Seat){0})

static Seat search_below(RosterPage *page, const Filter *filter);

INLINED Seat search_slots(RosterPage *page, Word slots, const Filter *filter)
{
    for (; slots != 0; slots &= slots - 1) {
        uint32_t slot = word_lowest(slots);
        if (!filter_passes(filter, page->least[slot]))
            continue;
        if (page->is_leaf)
            return (Seat){page, slot};
        Seat found = search_below((RosterPage *)page->below[slot], filter);
        if (found.page)
            return found;
    }
    return NO_SEAT;
}

/*
 * The least memory and the least limit may be of different entries, so a search may come here in
 * vain. Later passes mostly bring the same filter, or a tighter one, and are spared that.
 */
static Seat search_below(RosterPage *page, const Filter *filter)
{
    prefetch(page, sizeof *page);
    if (passes_no_more(filter, &page->barren))
        return NO_SEAT;
    Seat found = search_slots(page, page->used, filter);
    if (!found.page)
        page->barren = *filter;
    return found;
}

static Seat search_from(Seat seat, const Filter *filter)
{
    for (; seat.page; seat = (Seat){seat.page->seat.page, seat.page->seat.slot + 1}) {
        Seat found = search_slots(seat.page, seat.page->used >> seat.slot << seat.slot, filter);
        if (found.page)
            return found;
    }
    return NO_SEAT;
}

static inline Cursor cursor_at(Seat seat)
{
    return seat.page ? (Cursor){(Entry *)seat.page->below[seat.slot], seat.page->keys[seat.slot]}
                     : CURSOR_AT_END;
}

Cursor roster_next(const Entry *entry, const Filter *filter)
{
    return cursor_at(search_from((Seat){entry->seat.page, entry->seat.slot + 1}, filter));
}

Cursor roster_seek(const Roster *roster, SortKey key, const Filter *filter)
{
    return roster->top ? cursor_at(search_from(find_seat(roster->top, key), filter))
                       : CURSOR_AT_END;
}

void roster_set_reason(Entry *entry, Reason reason)
{
    if (entry->reason != reason)
        forget_reason(entry->seat.page);
    entry->reason = reason;
}

typedef struct {
    Reason reason;
    SortKey end;
    uint64_t pass;
    bool is_at_end;
    size_t newly_lasting;
} Spread;

/* Returns whether the entry now has the reason. */
static bool spread_to(Entry *entry, Spread *spread)
{
    spread->is_at_end = !key_precedes(entry->key, spread->end);
    if (!spread->is_at_end && entry->pass != spread->pass) {
        spread->newly_lasting += !reason_lasts(entry->reason);
        entry->reason = spread->reason;
    }
    return entry->reason == spread->reason;
}

/* The same for all the entries below a page. */
static bool spread_below(RosterPage *page, Spread *spread)
{
    if (page->reason == spread->reason)
        return true;
    bool are_alike = true;
    Word left = page->used;
    for (; left != 0 && !spread->is_at_end; left &= left - 1) {
        Seat *below = page->below[word_lowest(left)];
        are_alike &= page->is_leaf ? spread_to((Entry *)below, spread)
                                   : spread_below((RosterPage *)below, spread);
    }
    page->reason = are_alike && left == 0 ? spread->reason : REASON_NONE;
    return page->reason == spread->reason;
}

size_t roster_spread_reason(Roster *roster, Reason reason, SortKey end, uint64_t pass)
{
    Spread spread = {.reason = reason, .end = end, .pass = pass};
    if (roster->top)
        spread_below(roster->top, &spread);
    return spread.newly_lasting;
}
