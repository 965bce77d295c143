#include "proto/program/json.h"

#include "proto/base/mem.h"
#include "proto/base/utf8.h"

#define REPLACEMENT_CHARACTER SLICE("\xef\xbf\xbd")

json_t *json_from_bytes(struct slice bytes)
{
    struct buf text = {0};
    while (bytes.size > 0) {
        const struct slice before = bytes;
        const bool is_valid = utf8_take(&bytes) < UTF8_INVALID;
        buf_append(&text, is_valid ? (struct slice){before.data, before.size - bytes.size}
                                   : REPLACEMENT_CHARACTER);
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
