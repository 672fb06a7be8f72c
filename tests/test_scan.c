/* The scans that read many bytes at a time, against loops that read one. */
#include <stdlib.h>

#include "sim/input/trace/scan.h"
#include "tests/support.h"

enum { LONGEST_LINE = 200 };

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

void add_scan_tests(TCase *tests)
{
    tcase_add_test(tests, fields_start_where_a_loop_finds_them);
    tcase_add_test(tests, digits_give_the_number_that_a_loop_does);
}
