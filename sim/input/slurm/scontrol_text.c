/* scontrol's text form, with a record on several lines or on one. It quotes nothing. */
#include <string.h>

#include "sim/input/slurm/scontrol.h"

static const char NO_RESERVATIONS[] = "No reservations in the system";

/* On one line with other fields, a reason ends with its " [user@time]". */
static Span take_reason(Span *rest)
{
    const char *end = rest->start + rest->length;
    const char *stamp = NULL;
    bool has_user = false;
    for (const char *at = rest->start; at < end; at++) {
        if (*at == ']' && stamp && has_user) {
            Span reason = {rest->start, (size_t)(stamp - rest->start)};
            *rest = (Span){at + 1, (size_t)(end - at - 1)};
            return span_trim(reason);
        }
        stamp = *at == '[' ? at : stamp;
        has_user = *at == '@' || (has_user && *at != '[');
    }
    Span reason = span_trim(*rest);
    rest->length = 0;
    return reason;
}

static bool add_fields(Record *record, Loader *loader, Place place, Span rest)
{
    bool is_line_start = true;
    for (Span value; span_next_word(&rest, " \t", &value); is_line_start = false) {
        Span key = {0};
        const char *end = rest.start ? rest.start + rest.length : value.start + value.length;
        span_split(&value, "=", &key);
        if (!value.start)
            continue;
        if (is_line_start && word_is_among(key, "Comment|Extra|OS"))
            break;
        if (span_is(key, "Reason")) {
            rest = (Span){value.start, (size_t)(end - value.start)};
            value = take_reason(&rest);
        }
        char name[32] = "";
        if (key.length >= sizeof name || (record->fields.count > 0 && span_equals(value, "(null)")))
            continue;
        memcpy(name, key.start, key.length);
        /* Free text comes last and may look like fields, so the first of a key wins. */
        if (!record_get(record, name) && !record_add(record, loader, place, key, value))
            return false;
    }
    return true;
}

/* The same keys also begin lines inside records, but further in. */
static bool names_record(Span text)
{
    return span_take(&text, "NodeName=") || span_take(&text, "PartitionName=") ||
           span_take(&text, "ReservationName=");
}

static bool read_file(ClusterReading *reading, const InputFile *file)
{
    Loader *loader = reading->loader;
    Records records = {0};
    Place place = {file->path, 1};
    Span rest = file->text;
    size_t margin = SIZE_MAX;
    for (Span line; span_next_line(&rest, &line); place.line++) {
        Span text = span_trim(line);
        size_t indent = (size_t)(text.start - line.start);
        if (indent <= margin && names_record(text)) {
            margin = indent;
            if (!VECTOR_PUSH(loader->arena, &records, (Record){0}))
                return false;
        }
        if (records.count > 0 &&
            !add_fields(&records.items[records.count - 1], loader, place, text))
            return false;
    }
    return scontrol_add(reading, file, &records);
}

/* Whether a line that is no comment has this field, which only scontrol writes. */
static bool shows(Span text, const char *field)
{
    for (Span line; span_next_line(&text, &line);)
        for (Span word; span_next_word(&line, " \t", &word) && word.start[0] != '#';)
            if (span_take(&word, field))
                return true;
    return false;
}

static bool recognises(Span text)
{
    Span key = slurm_leading_key(text);
    return span_is(key, "ReservationName") ||
           (span_is(key, "NodeName") && shows(text, "CPUTot=")) ||
           (span_is(key, "PartitionName") && shows(text, "TotalNodes=")) ||
           span_is(span_trim(text), NO_RESERVATIONS);
}

const ClusterFormat SCONTROL_TEXT_FORMAT = {recognises, read_file};
