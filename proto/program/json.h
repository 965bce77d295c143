/* Shorthand for building and reading reports with Jansson. */
#pragma once

#include "proto/base/arena.h"

#include <jansson.h>

/*
 * Returns a JSON string. JSON holds only UTF-8, so any other byte becomes the replacement
 * character, U+FFFD.
 */
json_t *json_from_bytes(struct slice bytes);

json_t *json_from_strings(const struct strings *strings);

void json_put_bytes(json_t *object, const char *key, struct slice bytes);
/* Adds `text` as a string, or as JSON's null if `text` is null. */
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_count(json_t *object, const char *key, uint64_t count);
void json_put_real(json_t *object, const char *key, double number);
void json_put_flag(json_t *object, const char *key, bool flag);

/* Each of these functions adds an empty value, and returns a borrowed reference to it. */
json_t *json_put_array(json_t *object, const char *key);
json_t *json_put_object(json_t *object, const char *key);
json_t *json_push_object(json_t *array);

/* These functions return null, 0 or false for a member that is missing or of another type. */
const char *json_get_text(const json_t *object, const char *key);
uint64_t json_get_count(const json_t *object, const char *key);
double json_get_real(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);

/* Appends the indented text, with a closing newline. */
void json_write(struct buf *out, const json_t *value);
