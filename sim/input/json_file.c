#include "sim/input/json_file.h"

#include <math.h>

#include "model/base/numbers.h"

json_t *json_parse(Place origin, Span text, size_t flags, Error *error)
{
    json_error_t problem;
    json_t *document = json_loadb(text.start, text.length, flags, &problem);
    if (document || json_error_code(&problem) == json_error_out_of_memory)
        return document;
    origin.line += (uint32_t)max_i64(problem.line, 1) - 1;
    error_set(error, FAULT_INPUT, origin, "this is not valid JSON: %s", problem.text);
    return NULL;
}

json_t *json_file_parse(const InputFile *file, Error *error)
{
    return json_parse((Place){file->path, 1}, file->text, 0, error);
}

json_t *json_own_file_parse(const InputFile *file, size_t flags, Error *error)
{
    Place origin = {file->path, 1};
    Span exact = file->exact;
    span_take(&exact, "\xef\xbb\xbf");
    Error as_written = ERROR_INIT;
    json_t *document = json_parse(origin, exact, flags, &as_written);
    return as_written.fault == FAULT_INPUT ? json_parse(origin, file->text, flags, error)
                                           : document;
}

const json_t *json_unwrap(const json_t *value)
{
    if (!json_object_get(value, "number"))
        return json_is_null(value) ? NULL : value;
    return json_is_false(json_object_get(value, "set")) ||
                   json_is_true(json_object_get(value, "infinite"))
               ? NULL
               : json_object_get(value, "number");
}

void text_add_json_scalar(Text *text, const json_t *value)
{
    double real = json_real_value(value);
    if (json_is_string(value))
        text_add(text, json_string_value(value));
    else if (json_is_integer(value))
        text_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value) && real <= floor(real) && fabs(real) <= 0x1p53)
        text_printf(text, "%.0f", real);
    else if (value && !json_is_null(value))
        text_add(text, "(neither text nor a whole number)");
}
