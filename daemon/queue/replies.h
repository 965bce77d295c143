/*
 * Reads Redis's replies without trusting their shape. Each function accepts null, and a reply of
 * another type, and then gives nothing.
 */
#pragma once

#include "proto/base/slice.h"

#include <hiredis/hiredis.h>

bool reply_is_error(const redisReply *reply);

/* Of an array. */
size_t reply_count(const redisReply *reply);
const redisReply *reply_at(const redisReply *reply, size_t index);

/* Of a string. A NUL follows the bytes. */
struct slice reply_bytes(const redisReply *reply);

/* Of an integer that is not negative, or of a string that holds one. */
uint64_t reply_number(const redisReply *reply);

/* The id of an entry in a stream, such as 1700000000000-0. */
struct entry_id {
    char text[48];
};

/* The text is empty if the reply is no id. */
struct entry_id reply_entry_id(const redisReply *reply);

/* The value of the first field of an entry in a stream, which is [id, [field, value]]. */
struct slice reply_entry_value(const redisReply *entry);
