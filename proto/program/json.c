#include "proto/program/json.h"

#include "proto/base/mem.h"

/* The size of the first character, or 0 if it is not UTF-8. Jansson is the judge. */
static size_t character_size(struct slice bytes)
{
    const unsigned char first = (unsigned char)bytes.data[0];
    if (first < 0x80)
        return 1;
    const size_t size = MIN_OF(bytes.size, 2U + (first >= 0xe0) + (first >= 0xf0));
    json_t *character = json_stringn(bytes.data, size);
    const bool is_valid = character != NULL;
    json_decref(character);
    return is_valid ? size : 0;
}

json_t *json_from_bytes(struct slice bytes)
{
    struct buf text = {0};
    while (bytes.size > 0) {
        const size_t size = character_size(bytes);
        buf_append(&text, (struct slice){bytes.data, size});
        bytes = slice_after(bytes, MAX_OF(size, 1));
    }
    json_t *string = json_stringn(text.size > 0 ? text.data : "", text.size);
    buf_close(&text);
    return string;
}

json_t *json_from_strings(const struct strings *strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, json_from_bytes(slice_of(strings->items[i])));
    return array;
}

void json_put_bytes(json_t *object, const char *key, struct slice bytes)
{
    json_object_set_new(object, key, json_from_bytes(bytes));
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, text != NULL ? json_from_bytes(slice_of(text)) : json_null());
}

void json_put_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void json_put_real(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, json_real(number));
}

void json_put_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

json_t *json_put_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *json_put_object(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *json_push_object(json_t *array)
{
    json_array_append_new(array, json_object());
    return json_array_get(array, json_array_size(array) - 1);
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

uint64_t json_get_count(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

double json_get_real(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool json_get_flag(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_true(member);
}

static int append_text(const char *text, size_t size, void *out)
{
    buf_append(out, (struct slice){text, size});
    return 0;
}

void json_write(struct buf *out, const json_t *value)
{
    json_dump_callback(value, append_text, out, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    buf_putc(out, '\n');
}
