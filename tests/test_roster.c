/* A lane's roster, against a sorted array. */
#include "tests/support.h"

enum { MOST_ENTRIES = 700, ROUNDS = 12000, AMOUNTS = 1000 };

typedef enum { AT_THE_BACK, AT_THE_FRONT, IN_FEW_CLASSES, ANYWHERE } Joining;

/* The roster fills up to `most` and empties, again and again. The largest is four pages deep. */
static const struct {
    uint32_t most;
    Joining joining;
} CASES[] = {
    {3, AT_THE_BACK},
    {12, ANYWHERE},
    {80, AT_THE_FRONT},
    {80, IN_FEW_CLASSES},
    {MOST_ENTRIES, AT_THE_BACK},
    {MOST_ENTRIES, AT_THE_FRONT},
    {MOST_ENTRIES, IN_FEW_CLASSES},
    {MOST_ENTRIES, ANYWHERE},
};

typedef struct {
    Random random;
    Roster roster;
    RosterPages pages;
    Entry *sorted[MOST_ENTRIES];
    Reason reasons[MOST_ENTRIES]; /* that those should have */
    uint32_t count;
} Twins;

static SortKey draw_key(Random *random, Joining joining, uint64_t round)
{
    const int64_t majors[] = {
        [AT_THE_BACK] = 0,
        [AT_THE_FRONT] = -(int64_t)round,
        [IN_FEW_CLASSES] = random_below(random, 3),
        [ANYWHERE] = random_below(random, ROUNDS),
    };
    return (SortKey){majors[joining], round};
}

static void add_entry(Twins *twins, SortKey key)
{
    Entry *entry = ARENA_NEW(twins->pages.arena, Entry, 1);
    REQUIRE(entry);
    *entry = (Entry){.key = key,
                     .memory = random_below(&twins->random, AMOUNTS),
                     .limit = random_below(&twins->random, AMOUNTS)};
    REQUIRE(roster_add(&twins->roster, &twins->pages, entry));
    uint32_t place = twins->count++;
    for (; place > 0 && key_precedes(key, twins->sorted[place - 1]->key); place--) {
        twins->sorted[place] = twins->sorted[place - 1];
        twins->reasons[place] = twins->reasons[place - 1];
    }
    twins->sorted[place] = entry;
    twins->reasons[place] = REASON_NONE;
}

static void remove_entry(Twins *twins)
{
    const uint32_t places[] = {0, twins->count - 1, random_below(&twins->random, twins->count)};
    uint32_t place = places[random_below(&twins->random, COUNT_OF(places))];
    roster_remove(&twins->roster, &twins->pages, twins->sorted[place]);
    for (twins->count--; place < twins->count; place++) {
        twins->sorted[place] = twins->sorted[place + 1];
        twins->reasons[place] = twins->reasons[place + 1];
    }
}

static const Entry *scan_for_next(const Twins *twins, SortKey key, const Filter *filter)
{
    for (uint32_t i = 0; i < twins->count; i++) {
        const Entry *entry = twins->sorted[i];
        if (key_precedes(key, entry->key) && entry->memory < filter->below &&
            (entry->limit <= filter->short_limit || entry->memory < filter->long_below))
            return entry;
    }
    return NULL;
}

static bool is_at(Cursor cursor, const Entry *entry)
{
    SortKey key = entry ? entry->key : LAST_KEY;
    return cursor.entry == entry && cursor.key.major == key.major && cursor.key.minor == key.minor;
}

/* Small amounts are as likely as large ones, so that some searches go far. */
static int64_t draw_amount(Random *random)
{
    return random_below(random, 1 + random_below(random, 1U << random_below(random, 12)));
}

static void compare_searches(Twins *twins, SortKey any_key)
{
    Random *random = &twins->random;
    Filter filter = {draw_amount(random), draw_amount(random), draw_amount(random)};
    const Filter *used = random_below(random, 3) == 0 ? &FILTER_NONE : &filter;
    REQUIRE(is_at(roster_seek(&twins->roster, any_key, used), scan_for_next(twins, any_key, used)));
    if (twins->count == 0)
        return;
    const Entry *entry = twins->sorted[random_below(random, twins->count)];
    const Entry *next = scan_for_next(twins, entry->key, used);
    REQUIRE(is_at(roster_next(entry, used), next));
    REQUIRE(is_at(roster_seek(&twins->roster, entry->key, used), next));
}

static void compare_summaries(const Twins *twins)
{
    const Roster *roster = &twins->roster;
    Least least = {AMOUNTS, AMOUNTS};
    for (uint32_t i = 0; i < twins->count; i++)
        least = (Least){min_i64(least.memory, twins->sorted[i]->memory),
                        min_i64(least.limit, twins->sorted[i]->limit)};
    REQUIRE(roster->count == twins->count);
    if (twins->count == 0)
        return;
    REQUIRE(roster->first == twins->sorted[0] && roster->last == twins->sorted[twins->count - 1]);
    REQUIRE(roster->least.memory == least.memory && roster->least.limit == least.limit);
}

/* One is far the most likely, so that whole pages come to have it. */
static Reason draw_lasting_reason(Random *random)
{
    return random_below(random, 8) == 0 ? REASON_RESERVATION : REASON_REQUIRED_NODE_UNAVAILABLE;
}

static void compare_reasons(Twins *twins, SortKey end, uint64_t pass)
{
    Random *random = &twins->random;
    uint32_t tried = random_below(random, 4 * twins->count + 1);
    if (tried < twins->count) {
        twins->reasons[tried] = tried % 2 ? REASON_RESOURCES : draw_lasting_reason(random);
        twins->sorted[tried]->pass = pass;
        roster_set_reason(twins->sorted[tried], twins->reasons[tried]);
    }
    Reason reason = draw_lasting_reason(random);
    size_t newly_lasting = roster_spread_reason(&twins->roster, reason, end, pass);
    for (uint32_t i = 0; i < twins->count; i++) {
        if (i != tried && key_precedes(twins->sorted[i]->key, end)) {
            newly_lasting -= !reason_lasts(twins->reasons[i]);
            twins->reasons[i] = reason;
        }
        REQUIRE(twins->sorted[i]->reason == twins->reasons[i]);
    }
    REQUIRE(newly_lasting == 0);
}

START_TEST(a_roster_equals_a_sorted_array)
{
    Arena arena = {0};
    Twins twins = {.random = random_stream((uint64_t)_i, "roster"), .pages.arena = &arena};
    bool is_filling = true;
    int turns = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        if (twins.count == (is_filling ? CASES[_i].most : 0)) {
            is_filling = !is_filling;
            turns++;
        }
        bool adds = (random_below(&twins.random, 4) > 0) == is_filling;
        if (twins.count == 0 || (adds && twins.count < CASES[_i].most))
            add_entry(&twins, draw_key(&twins.random, CASES[_i].joining, round));
        else
            remove_entry(&twins);
        compare_summaries(&twins);
        uint64_t earlier = random_below(&twins.random, (uint32_t)round + 1);
        SortKey any_key = draw_key(&twins.random, CASES[_i].joining, earlier);
        compare_searches(&twins, any_key);
        if (round % 3 == 0)
            compare_reasons(&twins, round % 2 ? any_key : (SortKey){INT64_MAX, 0}, round + 1);
    }
    ck_assert_int_gt(turns, 4);
    arena_free(&arena);
}
END_TEST

/* Each joins just behind a full page, where a split that moves no row would leave it alone. */
START_TEST(rising_priorities_fill_pages_by_half)
{
    Arena arena = {0};
    Twins twins = {.pages.arena = &arena};
    for (uint64_t i = 0; i < MOST_ENTRIES; i++)
        add_entry(&twins, (SortKey){i < 8 ? INT64_MIN : -(int64_t)i, i});
    int pages = 1;
    for (uint32_t i = 1; i < twins.count; i++)
        pages += twins.sorted[i]->seat.page != twins.sorted[i - 1]->seat.page;
    ck_assert_int_le(pages, MOST_ENTRIES / 4 + 1);
    arena_free(&arena);
}
END_TEST

void add_roster_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_roster_equals_a_sorted_array, CASES);
    tcase_add_test(tests, rising_priorities_fill_pages_by_half);
}
