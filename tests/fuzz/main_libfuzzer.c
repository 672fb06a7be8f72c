/* libFuzzer's way in. One program holds all the targets, and --target=NAME picks one. */
#include "model/base/random.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t most);

static Target *chosen;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    Span name = span_of(*count > 1 ? (*arguments)[1] : "");
    bool is_named = span_take(&name, "--target=");
    for (const NamedTarget *target = TARGETS; is_named && target->name; target++)
        if (span_equals(name, target->name))
            chosen = target->run;
    HOLDS_FOR(chosen, "begin with --target=NAME, where NAME is a folder of tests/fuzz/corpus");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_one(chosen, (Span){(const char *)bytes, length});
    return 0;
}

static bool is_in_word(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool is_in_line(char c)
{
    return c != '\n';
}

/* The run of characters that pass `test` at or after a random place. It may be empty. */
static Span pick_run(Span text, Random *random, bool (*test)(char))
{
    size_t at = random_below(random, (uint32_t)text.length + 1);
    while (at < text.length && !test(text.start[at]))
        at++;
    while (at > 0 && test(text.start[at - 1]))
        at--;
    Span rest = span_after(text, at);
    return span_take_while(&rest, test);
}

/* Changed bytes mostly break the syntax. Whole numbers, words and lines get further. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t most, unsigned seed)
{
    static const char *const NUMBERS[] = {
        "0",  "1",  "2",   "3",    "4",     "7",         "8",          "16",          "33",
        "64", "65", "257", "1024", "65535", "100000000", "4294967295", "100000000000"};
    enum { NUMBER, WORD, LINE, NO_LINE, WAYS };
    Random random = {seed};
    uint32_t way = random_below(&random, 2 * WAYS);
    if (way >= WAYS)
        return LLVMFuzzerMutate(bytes, length, most);
    Span text = {(const char *)bytes, length};
    bool (*test)(char) = way == NUMBER ? is_digit : way == WORD ? is_in_word : is_in_line;
    Span old = pick_run(text, &random, test);
    Span new = way == NUMBER ? span_of(NUMBERS[random_below(&random, COUNT_OF(NUMBERS))])
                             : pick_run(text, &random, test);
    size_t before = (size_t)(old.start - text.start);
    Text changed = {0};
    text_add_bytes(&changed, text.start, before);
    text_add_bytes(&changed, new.start, way == NO_LINE ? 0 : new.length);
    text_add(&changed, way == LINE ? "\n" : "");
    Span after = span_after(text, before + (way == LINE ? 0 : old.length));
    text_add_bytes(&changed, after.start, after.length);
    length = changed.length < most ? changed.length : most;
    memcpy(bytes, text_string(&changed), length);
    HOLDS(text_free(&changed));
    return length;
}
