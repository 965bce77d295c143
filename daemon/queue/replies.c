#include "daemon/queue/replies.h"

#include <string.h>

bool reply_is_error(const redisReply *reply)
{
    return reply != NULL && reply->type == REDIS_REPLY_ERROR;
}

size_t reply_count(const redisReply *reply)
{
    return reply != NULL && reply->type == REDIS_REPLY_ARRAY ? reply->elements : 0;
}

const redisReply *reply_at(const redisReply *reply, size_t index)
{
    return index < reply_count(reply) ? reply->element[index] : NULL;
}

struct slice reply_bytes(const redisReply *reply)
{
    return reply != NULL && reply->type == REDIS_REPLY_STRING
               ? (struct slice){reply->str, reply->len}
               : SLICE("");
}

uint64_t reply_number(const redisReply *reply)
{
    if (reply != NULL && reply->type == REDIS_REPLY_INTEGER)
        return reply->integer > 0 ? (uint64_t)reply->integer : 0;
    uint64_t number = 0;
    return text_to_number(reply_bytes(reply).data, 10, INT64_MAX, &number) ? number : 0;
}

struct entry_id reply_entry_id(const redisReply *reply)
{
    struct entry_id id = {0};
    const struct slice text = reply_bytes(reply);
    if (text.size < sizeof id.text)
        memcpy(id.text, text.data, text.size);
    return id;
}

struct slice reply_entry_value(const redisReply *entry)
{
    return reply_bytes(reply_at(reply_at(entry, 1), 1));
}
