/*
 * Reads Redis's replies without trusting their shape. Each function accepts null, or a reply of
 * another type, and then returns zero, null or an empty value.
 */
#pragma once

#include "proto/base/slice.h"

#include <hiredis/hiredis.h>

bool reply_is_error(const redisReply *reply);

/* These two functions read an array. */
size_t reply_count(const redisReply *reply);
const redisReply *reply_at(const redisReply *reply, size_t index);

/* Returns the bytes of a string, which are followed by a NUL. */
struct slice reply_bytes(const redisReply *reply);

/* Returns the value of a non-negative integer, or of a string that holds one. */
uint64_t reply_number(const redisReply *reply);

/* The id of an entry in a stream, such as 1700000000000-0. */
struct entry_id {
    char text[48];
};

/* Returns an id with an empty text if the reply is not an id. */
struct entry_id reply_entry_id(const redisReply *reply);

/* Returns the value of the first field of a stream's entry, which is [id, [field, value]]. */
struct slice reply_entry_value(const redisReply *entry);
