#include "sim/report/sink.h"

enum { FLUSH_AT = 1U << 16U };

bool sink_flush(const chunksim_sink *sink, Text *text, Error *error)
{
    if (text->failed)
        return false;
    bool is_written = text->length == 0 || sink->write(sink->context, text->bytes, text->length);
    text_clear(text);
    return is_written || FAIL_AS(error, FAULT_SYSTEM, NOWHERE, "the output could not be written");
}

bool sink_flush_if_full(const chunksim_sink *sink, Text *text, Error *error)
{
    return (text->length < FLUSH_AT && !text->failed) || sink_flush(sink, text, error);
}
