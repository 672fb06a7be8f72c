#include "model/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(4, 0)
static void compose(char *text, size_t size, Place place, const char *format, va_list arguments)
{
    int used = 0;
    if (place.file && place.line > 0)
        used = snprintf(text, size, "%.1000s:%u: ", place.file, place.line);
    else if (place.file)
        used = snprintf(text, size, "%.1000s: ", place.file);
    if (used < 0 || vsnprintf(text + used, size - (size_t)used, format, arguments) < 0)
        text[0] = '\0';
    string_make_printable(text);
}

void error_set(Error *error, Fault fault, Place place, const char *format, ...)
{
    char text[sizeof error->text]; /* an argument may be the old text */
    va_list arguments;
    va_start(arguments, format);
    compose(text, sizeof text, place, format, arguments);
    va_end(arguments);
    memcpy(error->text, text, strlen(text) + 1);
    error->fault = fault;
}

bool error_is_fresh(const Error *error)
{
    static const Error FRESH = ERROR_INIT;
    return strcmp(error->text, FRESH.text) == 0;
}

void error_append(Error *error, const char *detail)
{
    size_t used = strlen(error->text);
    (void)snprintf(error->text + used, sizeof error->text - used, "\n%s", detail);
}

bool notes_add(Notes *notes, Arena *arena, Place place, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    compose(text, sizeof text, place, format, arguments);
    va_end(arguments);
    return intern_string(&notes->messages, arena, text) != NULL;
}
