/* What compiled plug-ins and embedding programs rely on. These numbers never change. */
#include <assert.h>
#include <chunksim/chunksim.h>

#include "tests/support.h"

#define WORD sizeof(void *)

static_assert(offsetof(chunksim_allocator, traits) == 4 &&
                  offsetof(chunksim_allocator, name) == 8 &&
                  offsetof(chunksim_allocator, self_size) == 8 + 2 * WORD &&
                  offsetof(chunksim_allocator, choose_nodes) == 8 + 3 * WORD &&
                  offsetof(chunksim_allocator, start) == 8 + 5 * WORD &&
                  offsetof(chunksim_allocator, job_started) == 8 + 7 * WORD &&
                  offsetof(chunksim_allocator, job_ended) == 8 + 8 * WORD,
              "an allocator grows only at its end");
static_assert(CHUNKSIM_ALLOCATOR_ABI > 1 || sizeof(chunksim_allocator) == 8 + 9 * WORD,
              "a new field needs a new ABI number");
static_assert(sizeof(chunksim_ask) == 12 && sizeof(chunksim_lack) == 20 &&
                  sizeof(chunksim_room) == 16 && sizeof(chunksim_sink) == 2 * WORD &&
                  sizeof(chunksim_error) == 2052,
              "callers set aside the room for these");
static_assert(CHUNKSIM_UNALIGNED == 1 && CHUNKSIM_COMPLETE == 2 && CHUNKSIM_KNOWS_TOPOLOGY == 4 &&
                  CHUNKSIM_PICKS_SHARED == 8 && CHUNKSIM_IMPARTIAL == 16,
              "plug-ins hold these values");

static bool discard(void *context, const char *bytes, size_t length)
{
    return true;
}

static const struct {
    chunksim_allocator allocator;
    const char *message;
} UNUSABLE[] = {
    {{.name = "no-abi"}, "ABI version 0"},
    {{.abi = CHUNKSIM_ALLOCATOR_ABI + 1, .name = "newer"}, "build it again"},
    {{.abi = CHUNKSIM_ALLOCATOR_ABI, .name = "no-halves"}, "must set name, choose_nodes"},
};

START_TEST(an_embedded_allocator_is_checked_before_it_is_called)
{
    chunksim_status (*const studies[])(const chunksim_setup *, chunksim_format, chunksim_sink,
                                       chunksim_error *) = {chunksim_test, chunksim_tune,
                                                            chunksim_hunt};
    chunksim_setup *setup = chunksim_setup_new();
    ck_assert(setup);
    chunksim_setup_use_allocator(setup, &UNUSABLE[_i].allocator);
    chunksim_error error;
    ck_assert(!chunksim_scenario_load(setup, &error));
    assert_contains(error.message, UNUSABLE[_i].message);
    ck_assert(chunksim_setup_add(setup, "vary", "until=[1,2]", NULL));
    ck_assert(!chunksim_comparison_load(setup, &error));
    assert_contains(error.message, UNUSABLE[_i].message);
    for (size_t i = 0; i < COUNT_OF(studies); i++)
        ck_assert_int_eq(studies[i](setup, CHUNKSIM_TEXT, (chunksim_sink){discard, NULL}, NULL),
                         CHUNKSIM_BAD_ALLOCATOR);
    chunksim_setup_free(setup);
}
END_TEST

START_TEST(an_embedded_allocator_is_hunted_against_another)
{
    const chunksim_allocator *first_fit = chunksim_built_in_allocator(1);
    ck_assert_str_eq(first_fit->name, "aligned-first-fit");
    chunksim_setup *setup = chunksim_setup_new();
    ck_assert(setup && chunksim_setup_add(setup, "against", "aligned-best-fit", NULL));
    chunksim_setup_use_allocator(setup, first_fit);
    ck_assert_int_eq(chunksim_hunt(setup, CHUNKSIM_TEXT, (chunksim_sink){discard, NULL}, NULL),
                     CHUNKSIM_CHECK_FAILED);
    chunksim_setup_free(setup);
}
END_TEST

void add_promise_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, an_embedded_allocator_is_checked_before_it_is_called, UNUSABLE);
    tcase_add_test(tests, an_embedded_allocator_is_hunted_against_another);
}
