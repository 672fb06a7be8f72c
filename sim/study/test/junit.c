#include "sim/study/test/junit.h"

#include <string.h>

/* XML has no way to write control characters, U+FFFE, U+FFFF or what is not UTF-8. */
static bool is_writable(const char *at, size_t length)
{
    return length > 0 && (utf8_control(at) == 0 || *at == '\n') &&
           strncmp(at, "\xef\xbf\xbe", 3) != 0 && strncmp(at, "\xef\xbf\xbf", 3) != 0;
}

static void add_escaped(Text *out, const char *string, size_t size)
{
    for (const char *at = string; at < string + size;) {
        size_t length = utf8_length(at);
        if (!is_writable(at, length))
            text_add(out, "?");
        else if (strchr("<>&\"", *at))
            text_printf(out, "&#%d;", *at);
        else
            text_add_bytes(out, at, length);
        at += length > 0 ? length : 1;
    }
}

static void add_case(Text *out, const TestCase *test)
{
    text_add(out, "    <testcase classname=\"chunksim\" name=\"");
    add_escaped(out, test->path, strlen(test->path));
    if (test->outcome == OUTCOME_PASSED) {
        text_add(out, "\"/>\n");
        return;
    }
    const char *element = test->outcome == OUTCOME_FAILED ? "failure" : "error";
    const char *details = text_string(&test->details);
    text_printf(out, "\">\n      <%s message=\"", element);
    add_escaped(out, details, strcspn(details, "\n"));
    text_add(out, "\">");
    add_escaped(out, details, strlen(details));
    text_printf(out, "</%s>\n    </testcase>\n", element);
}

void junit_write(Text *out, const TestCase *cases, size_t count, const size_t *tally)
{
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"chunksim\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                count - tally[OUTCOME_NO_SCENARIO], tally[OUTCOME_FAILED], tally[OUTCOME_ERROR]);
    for (size_t i = 0; i < count; i++)
        if (cases[i].outcome != OUTCOME_NO_SCENARIO)
            add_case(out, &cases[i]);
    text_add(out, "  </testsuite>\n</testsuites>\n");
}
