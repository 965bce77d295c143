/* Uploads entries to a team cache in the background. */
#pragma once

#include "cache/entries.h"
#include "cache/remote/health.h"
#include "cache/remote/transfer_pool.h"
#include "cache/sha256.h"

struct uploader {
    struct transfer_pool pool;
    struct health health;
    struct remote_observer *observer;
    size_t pending_size;
    bool is_flushing;
    uv_timer_t resume_timer;
};

void uploader_init(struct uploader *uploader, uv_loop_t *loop, const struct remote_config *config,
                   struct remote_observer *observer);
void uploader_close(struct uploader *uploader);

/* Copies the entry. If too much is waiting already, it is dropped, and that is an error. */
void uploader_put(struct uploader *uploader, const struct sha256 *key, const struct entry *entry);

/* Ends any back-off. From now on, errors that would start one drop the waiting uploads instead. */
void uploader_flush(struct uploader *uploader);

size_t uploader_pending(const struct uploader *uploader);
