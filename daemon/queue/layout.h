/*
 * What the queue keeps in Redis, and for how long. Each key expires unless its owner renews it.
 *
 *   jobs:TOOLCHAIN   a stream of jobs, with one consumer group; the helpers own it
 *   answers:CLIENT   a stream of answers; that client owns it
 *   file:SHA256      a source or a header
 *   helpers          a sorted set: the live helpers, scored by Redis's time of their last heartbeat
 *   totals           a hash of counters, to which all clients add
 *
 * The number in the prefix is the version of this layout and of the messages.
 */
#pragma once

#define QUEUE_PREFIX "shaderd:queue:1:"
#define QUEUE_JOBS_PREFIX QUEUE_PREFIX "jobs:"
#define QUEUE_ANSWERS_PREFIX QUEUE_PREFIX "answers:"
#define QUEUE_FILE_PREFIX QUEUE_PREFIX "file:"
#define QUEUE_HELPERS_KEY QUEUE_PREFIX "helpers"
#define QUEUE_TOTALS_KEY QUEUE_PREFIX "totals"
#define QUEUE_GROUP "helpers"

enum {
    QUEUE_BEAT_MS = 500,     /* the heartbeat: how often helpers and clients renew their keys */
    QUEUE_BLOCK_MS = 2000,   /* how long one read of a stream waits */
    QUEUE_SILENCE_MS = 3000, /* a helper without a heartbeat for this long counts as dead */
    QUEUE_KEY_LIFE_MS = 60000,
    QUEUE_FILE_LIFE_MS = 600000,
    QUEUE_TOTALS_LIFE_MS = 86400000,
    /* The assumed compile time, until real compiles have been timed. */
    QUEUE_USUAL_COMPILE_US = 25000,
};
