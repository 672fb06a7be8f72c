#include "sim/json/values.h"

#include <inttypes.h>
#include <math.h>

json_t *json_if(json_t *value, bool is_complete)
{
    if (!is_complete)
        json_decref(value);
    return is_complete ? value : NULL;
}

json_t *json_append(json_t *array, json_t *item)
{
    return json_if(array, json_array_append_new(array, item) == 0);
}

json_t *json_bits(const Word *set, uint32_t words)
{
    json_t *array = json_array();
    FOR_EACH_BIT (bit, set, words)
        array = json_append(array, json_integer(bit));
    return array;
}

json_t *json_numbers(const Numbers *numbers)
{
    json_t *array = json_array();
    for (size_t i = 0; i < numbers->count; i++)
        array = json_append(array, json_integer(numbers->items[i]));
    return array;
}

json_t *json_strings(const Strings *strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++)
        array = json_append(array, json_text(strings->items[i]));
    return array;
}

json_t *json_hash(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

json_t *json_amount(double amount)
{
    bool is_whole = amount <= floor(amount) && fabs(amount) < 0x1p53;
    return is_whole ? json_integer((json_int_t)amount) : json_real(amount);
}

json_t *json_time(Time time)
{
    return time == NEVER ? json_null() : json_amount(time_seconds(time));
}

static bool is_utf8(const char *text)
{
    for (size_t length = 0; *text != '\0'; text += length)
        if ((length = utf8_length(text)) == 0)
            return false;
    return true;
}

json_t *json_text(const char *text)
{
    if (!text || is_utf8(text))
        return text ? json_string_nocheck(text) : json_null();
    Text mended = {0};
    text_add_printable(&mended, text);
    json_t *string = mended.failed ? NULL : json_string(text_string(&mended));
    text_free(&mended);
    return string;
}

bool json_extend_unique(json_t *array, const json_t *items)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        size_t found = 0;
        while (found < json_array_size(array) &&
               !json_equal(json_array_get(array, found), json_array_get(items, i)))
            found++;
        if (found == json_array_size(array) &&
            json_array_append(array, json_array_get(items, i)) != 0)
            return false;
    }
    return true;
}

json_t *json_append_notes(json_t *array, const Notes *notes)
{
    json_t *items = json_array();
    for (uint32_t i = 0; i < interner_count(&notes->messages); i++)
        items = json_append(items, json_text(interner_string(&notes->messages, i)));
    bool ok = array && items && json_extend_unique(array, items);
    json_decref(items);
    return json_if(array, ok);
}
