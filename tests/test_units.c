/* Times, sizes, dates and hostlists: what is accepted, beside what is refused. */
#include <string.h>

#include "model/base/dates.h"
#include "model/base/units.h"
#include "model/hostlist.h"
#include "tests/support.h"

enum { REFUSED = -1 };

static const struct {
    bool (*parse)(Span, int64_t *);
    const char *text;
    int64_t value;
} NUMBERS[] = {
    {parse_time, "90", 90 * SECOND},
    {parse_time, "0.25", 250},
    {parse_time, "1e3", 1000 * SECOND},
    {parse_time, "1h30m", 90 * MINUTE},
    {parse_time, "1.5d", 36 * HOUR},
    {parse_time, "250ms", 250},
    {parse_time, "1-12:00:00", 36 * HOUR},
    {parse_time, "05:30", 330 * SECOND},
    {parse_time, "1 day, 12:00:00", 36 * HOUR},
    {parse_time, "1.12:00:00", 36 * HOUR},
    {parse_time, "2 hours 30 mins", 150 * MINUTE},
    {parse_time, "P1DT12H", 36 * HOUR},
    {parse_time, "P1M", REFUSED},
    {parse_time, "1 month", REFUSED},
    {parse_time, "1.5:00", REFUSED},
    {parse_time, "", REFUSED},
    {parse_time, "-1", REFUSED},
    {parse_time, "nan", REFUSED},
    {parse_time, "1h30", REFUSED},
    {parse_time, "0x10", REFUSED},
    {parse_time, "1:2:3:4", REFUSED},
    {parse_time, "2026-03-01", REFUSED},
    {parse_time, "99999999999999999999", REFUSED},
    {parse_time, "100000000001", REFUSED},
    {parse_slurm_time, "60", HOUR},
    {parse_slurm_time, "2-0", 2 * DAY},
    {parse_slurm_time, "1-2:30", DAY + 150 * MINUTE},
    {parse_slurm_time, "7-0:00:99", 7 * DAY + 99 * SECOND},
    {parse_slurm_time, "UNLIMITED", NEVER},
    {parse_slurm_time, "1h", REFUSED},
    {parse_date, "1970-01-02", DAY},
    {parse_date, "2024-02-29T12:00:01", 1709208001 * SECOND},
    {parse_date, "2024/02/29 1:00:01.5 PM +01:00", 1709208001 * SECOND + 500},
    {parse_date, "2023-02-29", REFUSED},
    {parse_date, "01/02/2024", REFUSED},
    {parse_date, "13/02/24", REFUSED},
    {parse_date, "29/2/2024 12:00:01", 1709208001 * SECOND},
    {parse_date, "Thu Feb 29 12:00:01 UTC 2024", 1709208001 * SECOND},
    {parse_date, "February 29th, 2024 at 7:00:01 a.m. -0500", 1709208001 * SECOND},
    {parse_date, "2024-02-29 12:00:01 CET", REFUSED},
    {parse_date, "2024-02-29 12", REFUSED},
    {parse_date, "2024-12-31T25:00", REFUSED},
    {parse_memory, "512", 512},
    {parse_memory, "64G", 65536},
    {parse_memory, "62.50GiB", 64000},
    {parse_memory, "1K", 1},
    {parse_memory, "1 tb", 1048576},
    {parse_memory, "4X", REFUSED},
    {parse_memory, "-1G", REFUSED},
    {parse_memory, "9999999P", REFUSED},
    {parse_gres_count, "2k", 2048},
    {parse_gres_count, "1.5", REFUSED},
    {parse_gres_count, "99999999T", REFUSED},
};

START_TEST(numbers_are_read_or_refused)
{
    int64_t value = 0;
    bool is_read = NUMBERS[_i].parse(span_of(NUMBERS[_i].text), &value);
    ck_assert_msg((is_read ? value : REFUSED) == NUMBERS[_i].value, "'%s' is misread",
                  NUMBERS[_i].text);
}
END_TEST

static const struct {
    const char *list, *names, *folded; /* no names if it is refused */
} HOSTLISTS[] = {
    {"n1", "n1", "n1"},
    {"n[08-10],head", "n08 n09 n10 head", "n[08-10],head"},
    {"n[9-11,14] n15", "n9 n10 n11 n14 n15", "n[9-11,14-15]"},
    {"r[1-2]-[0,5]x", "r1-0x r1-5x r2-0x r2-5x", "r1-0x,r1-5x,r2-0x,r2-5x"},
    {"n1,n02", "n1 n02", "n[1,02]"},
    {"", NULL, NULL},
    {"n[1-", NULL, NULL},
    {"n]", NULL, NULL},
    {"n[3-1]", NULL, NULL},
    {"n[a]", NULL, NULL},
    {"n[]", NULL, NULL},
    {"n[[1]]", NULL, NULL},
    {"n[0-1000000]", NULL, NULL},
    {"a[1-9999]b[1-9999]c[1-999999999999999999]", NULL, NULL},
};

typedef struct {
    Arena arena;
    Strings names;
} Collected;

static bool collect(void *context, const char *name)
{
    Collected *collected = context;
    return VECTOR_PUSH(&collected->arena, &collected->names, arena_strdup(&collected->arena, name));
}

START_TEST(hostlists_expand_and_fold)
{
    Collected collected = {0};
    ck_assert(hostlist_each(HOSTLISTS[_i].list, collect, &collected) ==
              (HOSTLISTS[_i].names != NULL));
    Text names = {0};
    Text folded = {0};
    HostlistWriter writer = {.out = &folded};
    text_add_strings(&names, &collected.names, " ");
    for (size_t i = 0; i < collected.names.count; i++)
        hostlist_add(&writer, collected.names.items[i]);
    hostlist_finish(&writer);
    ck_assert_pstr_eq(names.bytes, HOSTLISTS[_i].names);
    ck_assert_pstr_eq(folded.bytes, HOSTLISTS[_i].folded);
    text_free(&names);
    text_free(&folded);
    arena_free(&collected.arena);
}
END_TEST

START_TEST(amounts_are_written_for_people)
{
    static const double SECONDS[] = {0, 0.25, 59.6, 3599.7, 9000, 200000};
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(SECONDS); i++) {
        text_add_time(&text, SECONDS[i]);
        text_add(&text, " ");
    }
    text_add_count(&text, 1002003);
    text_add_printable(&text, " \033[0m\xff\xc3\xa9");
    ck_assert_str_eq(text_string(&text), "0s 0.25s 1m 1h 2h30m 2d8h 1,002,003 ?[0m?\xc3\xa9");
    text_free(&text);
}
END_TEST

/* The quick reader takes what it should, and reads that as the general one does. */
START_TEST(thousandths_are_read_as_any_decimal_is)
{
    static const char BYTES[] = "00123456789...e-";
    Random random = random_stream(1, "thousandths");
    int taken = 0;
    for (int turn = 0; turn < 50000; turn++) {
        char bytes[17] = "";
        Span text = {bytes, random_below(&random, sizeof bytes)};
        for (size_t i = 0; i < text.length; i++)
            bytes[i] = BYTES[random_below(&random, sizeof BYTES - 1)];
        size_t wholes = strspn(bytes, "0123456789");
        size_t decimals = bytes[wholes] == '.' ? strspn(bytes + wholes + 1, "0123456789") : 0;
        int64_t quick = -1;
        int64_t general = -1;
        bool is_plain = wholes > 0 && decimals > 0 && decimals <= 3 &&
                        wholes + 1 + decimals == text.length &&
                        parse_scaled(text, MILLI, MAX_TIME - 1, &general);
        REQUIRE(parse_thousandths(text, MAX_TIME / SECOND, &quick) == is_plain);
        REQUIRE(quick == general);
        taken += is_plain;
    }
    ck_assert_int_gt(taken, 1000);
}
END_TEST

void add_unit_tests(TCase *tests)
{
    tcase_add_test(tests, thousandths_are_read_as_any_decimal_is);
    ADD_TABLE_TEST(tests, numbers_are_read_or_refused, NUMBERS);
    ADD_TABLE_TEST(tests, hostlists_expand_and_fold, HOSTLISTS);
    tcase_add_test(tests, amounts_are_written_for_people);
}
