/* The failures, misses and counters that are stored for reports. No compile depends on them. */
#pragma once

#include "cache/entries.h"

struct failure {
    struct slice key; /* equal for repeats of one failure */
    struct slice kind;
    struct slice source;
    struct slice folder;
    struct slice command;
    struct slice message;
    uint64_t first_ms;
    uint64_t last_ms;
    uint64_t count;
};

struct failures {
    VEC_FIELDS(struct failure);
};

struct miss {
    int64_t id; /* grows with time */
    uint64_t time_ms;
    /* A hash that groups misses. `explain` compares a miss with earlier ones of the same name. */
    int64_t name;
    struct slice inputs; /* encoded by daemon/reports/miss_inputs.h */
};

struct misses {
    VEC_FIELDS(struct miss);
};

struct counter {
    const char *name;
    uint64_t value;
};

struct counters {
    VEC_FIELDS(struct counter);
};

/* Records one occurrence of the failure, at the time `last_ms`. */
void history_add_failure(struct db *db, const struct failure *failure);

void history_add_miss(struct db *db, const struct miss *miss);

/*
 * These functions return the latest rows first. history_misses_before() returns only the misses
 * that have the same `name` as `later`.
 */
struct failures history_failures(struct db *db, struct arena *arena, uint32_t limit);
struct misses history_misses(struct db *db, struct arena *arena, int64_t below_id, uint32_t limit);
struct misses history_misses_before(struct db *db, struct arena *arena, const struct miss *later,
                                    uint32_t limit);

/* Removes the failures and misses that are older than `before_ms`. */
void history_forget(struct db *db, uint64_t before_ms);

struct counters history_counters(struct db *db, struct arena *arena);
void history_set_counters(struct db *db, const struct counters *counters);
