#include "sim/study/publish.h"

#include <assert.h>
#include <stdio.h>

const char *chunksim_version(void)
{
    return CHUNKSIM_VERSION;
}

void chunksim_make_printable(char *text)
{
    string_make_printable(text);
}

chunksim_status finding_publish(chunksim_status status, const char *words,
                                chunksim_error *published)
{
    if (published) {
        published->status = status;
        (void)snprintf(published->message, sizeof published->message, "%s", words);
    }
    return status;
}

chunksim_status error_publish(const Error *error, chunksim_error *published)
{
    static const chunksim_status STATUSES[] = {
        [FAULT_SYSTEM] = CHUNKSIM_BAD_INPUT,
        [FAULT_INPUT] = CHUNKSIM_BAD_INPUT,
        [FAULT_ALLOCATOR] = CHUNKSIM_BAD_ALLOCATOR,
        [FAULT_STOPPED] = CHUNKSIM_STOPPED,
    };
    static_assert(sizeof published->message == sizeof error->text, "messages are copied whole");
    return finding_publish(STATUSES[error->fault], error->text, published);
}

bool result_publish(bool succeeded, const Error *error, chunksim_error *published)
{
    if (!succeeded)
        error_publish(error, published);
    return succeeded;
}

bool report_check(bool exists, chunksim_format format, Error *error)
{
    if (!exists)
        return FAIL(error, NOWHERE, "there is no report before a run has succeeded");
    return format != CHUNKSIM_CSV || FAIL(error, NOWHERE, "a report is text or JSON");
}
