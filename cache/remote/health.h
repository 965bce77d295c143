/* Counts the errors of a team cache's downloads or uploads, and decides when to back off. */
#pragma once

#include "proto/platform/backoff.h"

#include <stdbool.h>
#include <stdint.h>

struct health {
    uint64_t errors;
    unsigned errors_in_a_row;
    struct backoff backoff;
    uint64_t retry_at_ms;
    char last_error[128];
};

/* Callbacks for each failed transfer, each finished upload and each denied read. */
struct remote_observer {
    void (*on_error)(struct remote_observer *observer, const char *cause);
    void (*on_upload)(struct remote_observer *observer);
    void (*on_denial)(struct remote_observer *observer);
};

void health_note_success(struct health *health);

/*
 * Counts an error. After a few errors in a row, health_is_backing_off() becomes true for a time,
 * which doubles for as long as the errors continue.
 */
void health_note_error(struct health *health, const char *cause, uint64_t now_ms);

bool health_is_backing_off(const struct health *health, uint64_t now_ms);
