/* The memory that placements hand on. */
#include "model/base/random.h"
#include "model/share_stores.h"
#include "tests/support.h"

enum { HOLDERS = 20, TURNS = 3000, MOST_WORDS = 700 };

typedef struct {
    ShareStore store;
    size_t used;
} Holder;

static void refill(Holder *holder, ShareStores *stores, size_t wanted, Word mark)
{
    REQUIRE(share_stores_provide(stores, &holder->store, wanted));
    ck_assert_uint_ge(holder->store.capacity, wanted);
    for (holder->used = 0; holder->used < wanted; holder->used++)
        holder->store.words[holder->used] = mark;
}

START_TEST(no_two_holders_get_the_same_words)
{
    Arena arena = {0};
    ShareStores stores = {.arena = &arena};
    Holder holders[HOLDERS] = {0};
    Random random = random_stream(1, "stores");
    for (int turn = 0; turn < TURNS; turn++) {
        uint32_t number = random_below(&random, HOLDERS);
        Holder *holder = &holders[number];
        for (; holder->used > 0; holder->used--)
            REQUIRE(holder->store.words[holder->used - 1] == number);
        if (random_below(&random, 2) == 0)
            share_stores_take_back(&stores, &holder->store);
        else
            refill(holder, &stores, 2 + random_below(&random, MOST_WORDS), number);
    }
    arena_free(&arena);
}
END_TEST

START_TEST(a_store_is_handed_on_only_to_one_of_its_size)
{
    Arena arena = {0};
    ShareStores stores = {.arena = &arena};
    ShareStore store = {0};
    REQUIRE(share_stores_provide(&stores, &store, 8));
    const Word *narrow = store.words;
    REQUIRE(share_stores_provide(&stores, &store, 9) && store.capacity == 16);
    const Word *wide = store.words;
    share_stores_take_back(&stores, &store);
    REQUIRE(share_stores_provide(&stores, &store, 5) && store.words == narrow);
    REQUIRE(share_stores_provide(&stores, &store, 16) && store.words == wide);
    arena_free(&arena);
}
END_TEST

void add_share_store_tests(TCase *tests)
{
    tcase_add_test(tests, no_two_holders_get_the_same_words);
    tcase_add_test(tests, a_store_is_handed_on_only_to_one_of_its_size);
}
