/* The scans that read many bytes at a time, against loops that read one. */
#include <stdlib.h>
#include <string.h>

#include "sim/input/invisibles.h"
#include "sim/input/trace/scan.h"
#include "tests/support.h"

enum { LONGEST_LINE = 200, FIELD_SIZE = 12 };

/* With the bytes on either side of each bound that a scan tests for. */
static char random_byte(Random *random, uint32_t digits_in_ten)
{
    static const char OTHERS[] = "    \t\0\x1f!-./:\x7f\x80\xb0\xb9\xff";
    if (random_below(random, 10) < digits_in_ten)
        return "0123456789"[random_below(random, 10)];
    return OTHERS[random_below(random, sizeof OTHERS - 1)];
}

/* The line fills its allocation, so that ASan sees a step past either end. */
START_TEST(fields_start_where_a_loop_finds_them)
{
    Random random = random_stream(0, "fields");
    for (uint32_t round = 0; round < 20000; round++) {
        size_t length = 1 + round % LONGEST_LINE;
        char *line = malloc(length);
        REQUIRE(line != NULL);
        uint32_t digits_in_ten = random_below(&random, 10);
        for (size_t i = 0; i < length; i++)
            line[i] = (char)(round % 7 == 0 ? "1 "[i % 2] : random_byte(&random, digits_in_ten));
        ScanStarts starts;
        size_t count = scan_fields((Span){line, length}, starts);

        size_t found = 0;
        for (size_t i = 0; i < length; i++) {
            if ((unsigned char)line[i] <= ' ' || (i > 0 && (unsigned char)line[i - 1] > ' '))
                continue;
            REQUIRE(found < count && (found >= SCAN_LISTED || starts[found] == line + i));
            found++;
        }
        REQUIRE(found == count);
        for (size_t i = count; i < SCAN_LISTED; i++) /* even to point past the line is undefined */
            REQUIRE((uintptr_t)starts[i] - (uintptr_t)line < length);
        free(line);
    }
}
END_TEST

START_TEST(digits_give_the_number_that_a_loop_does)
{
    Random random = random_stream(0, "digits");
    for (uint32_t round = 0; round < 50000; round++) {
        char text[24] = {0};
        for (size_t i = 0; i + 1 < sizeof text; i++)
            text[i] = random_byte(&random, i < round % 20 ? 10 : 5);
        const char *end = text;
        uint64_t expected = 0;
        for (; end < text + 8 && *end >= '0' && *end <= '9'; end++)
            expected = expected * 10 + (uint64_t)(*end - '0');
        uint64_t number = 1;
        REQUIRE(text + scan_digits(text, &number) == end && (number == expected || end == text));
    }
}
END_TEST

#ifdef WITH_AVX2
/* False unless the field is -1, or has up to seven digits. */
static bool read_short_number(const char *field, int64_t *number)
{
    size_t length = 0;
    while (length < 8 && (unsigned char)field[length] > ' ')
        length++;
    *number = strtol(field, NULL, 10);
    return (length == 2 && strncmp(field, "-1", 2) == 0) ||
           (length < 8 && strspn(field, "0123456789") == length);
}

static void draw_field(Random *random, char field[FIELD_SIZE])
{
    uint32_t digits = random_below(random, 10);
    for (size_t i = 0; i + 1 < FIELD_SIZE; i++)
        field[i] = random_byte(random, i < digits ? 10 : 1);
    if (random_below(random, 4) == 0 || (unsigned char)field[0] <= ' ') {
        field[0] = '-';
        field[1] = '1';
        field[2] = random_byte(random, 1);
    }
}

START_TEST(four_fields_give_the_numbers_that_each_does)
{
    enum { ROUNDS = 50000 };
    Random random = random_stream(0, "four fields");
    int plain_rounds = 0;
    for (int round = 0; HAS_AVX2 && round < ROUNDS; round++) {
        char fields[4][FIELD_SIZE] = {0};
        int64_t expected[4];
        int64_t numbers[4];
        bool are_plain = true;
        for (size_t i = 0; i < 4; i++) {
            draw_field(&random, fields[i]);
            are_plain &= read_short_number(fields[i], &expected[i]);
        }
        const char *starts[] = {fields[0], fields[1], fields[2], fields[3]};
        REQUIRE(scan_four_with_avx2(starts, numbers) == are_plain);
        REQUIRE(!are_plain || memcmp(numbers, expected, sizeof numbers) == 0);
        plain_rounds += are_plain;
    }
    ck_assert(!HAS_AVX2 || plain_rounds > ROUNDS / 100);
}
END_TEST
#endif

START_TEST(a_glance_rules_out_no_text_that_has_an_odd_byte)
{
    static const char ODD_BYTES[] = {'\0', '\033', '\x80', '\xc2', '\xef'};
    enum { LENGTH = 9000 };
    char text[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        text[i] = "1 \n\t\r~\x7f\x1a\x1c\x01"[i % 10];
    ck_assert(invisibles_are_ruled_out((Span){text, LENGTH}));
    for (size_t i = 0; i < LENGTH; i++) {
        char plain = text[i];
        text[i] = ODD_BYTES[i % sizeof ODD_BYTES];
        REQUIRE(!invisibles_are_ruled_out((Span){text, LENGTH}));
        REQUIRE(!invisibles_are_ruled_out((Span){text, i + 1}));
        text[i] = plain;
    }
}
END_TEST

void add_scan_tests(TCase *tests)
{
#ifdef WITH_AVX2
    tcase_add_test(tests, four_fields_give_the_numbers_that_each_does);
#endif
    tcase_add_test(tests, a_glance_rules_out_no_text_that_has_an_odd_byte);
    tcase_add_test(tests, fields_start_where_a_loop_finds_them);
    tcase_add_test(tests, digits_give_the_number_that_a_loop_does);
}
