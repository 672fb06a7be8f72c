/* libFuzzer's way in. One program holds all the targets, and --target=NAME picks one. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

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
