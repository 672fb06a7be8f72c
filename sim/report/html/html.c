#include "sim/report/html/html.h"

#include "model/rule.h"
#include "sim/json/writing.h"
#include "sim/metrics/figures.h"

/* Inside a script element, only '<' can begin markup. In JSON it occurs only within strings. */
static void add_inert_json(Text *page, const json_t *value)
{
    Text json = {0};
    text_add_json(&json, value, false);
    Span rest = span_of(text_string(&json));
    for (Span piece; span_split(&rest, "<", &piece);) {
        text_add_bytes(page, piece.start, piece.length);
        text_add(page, rest.start ? "\\u003c" : "");
    }
    page->failed |= !text_free(&json);
}

static void add_rule_meanings(Text *page)
{
    json_t *meanings = json_object();
    for (Rule rule = RULE_NONE + 1; meanings && rule < RULE_COUNT; rule++)
        meanings = json_if(
            meanings, figure_put(meanings, json_string(rule_meaning(rule)), "%s", rule_name(rule)));
    add_inert_json(page, meanings);
    json_decref(meanings);
}

bool html_write(const json_t *document, const chunksim_sink *sink, Error *error)
{
    Text page = {0};
    Span rest = span_of((const char *)PAGE_HTML);
    for (Span piece; span_split(&rest, "@", &piece);) {
        if (span_equals(piece, "style"))
            text_add(&page, (const char *)PAGE_STYLE);
        else if (span_equals(piece, "script"))
            text_add(&page, (const char *)PAGE_SCRIPT);
        else if (span_equals(piece, "document"))
            add_inert_json(&page, document);
        else if (span_equals(piece, "rules"))
            add_rule_meanings(&page);
        else
            text_add_bytes(&page, piece.start, piece.length);
    }
    bool ok = sink_flush(sink, &page, error);
    text_free(&page);
    return ok;
}
