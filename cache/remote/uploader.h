/*
 * Uploads entries to a team cache in the background. A new result is sent at once. An entry that
 * was already in the local store is sent only after the remote has said that it lacks the entry.
 */
#pragma once

#include "cache/remote/health.h"
#include "cache/remote/transfer_pool.h"
#include "cache/sha256.h"
#include "cache/store.h"

/* At shutdown, the remaining uploads are abandoned once none has succeeded for this long. */
enum { UPLOADER_STALL_MS = 5000 };

enum upload_outcome {
    UPLOAD_SENT,
    UPLOAD_PRESENT, /* the remote already had the entry */
    UPLOAD_EVICTED, /* the entry left the local store before its turn came */
    UPLOAD_FAILED,
    UPLOAD_OUTCOME_COUNT,
};

/*
 * Embed this in a struct of your own. `cause` is null unless the upload failed, and is valid only
 * during the call.
 */
struct upload_waiter {
    void (*on_end)(struct upload_waiter *waiter, enum upload_outcome outcome, const char *cause);
};

struct uploader {
    struct transfer_pool pool;
    struct health health;
    struct remote_observer *observer;
    uint64_t sent_count;
    size_t pending_size;  /* the bytes of the entries that are held in memory */
    struct table known;   /* the remote keys that are in the remote, or on their way to it */
    struct table sending; /* the uploads that have not ended, by their entry's remote key */
    struct list offers;   /* uploads that `offer_timer` will submit */
    size_t offer_count;
    size_t erasure_count; /* the uploads from uploader_erase() that have not ended */
    /*
     * The uploads that have not ended, oldest first. An erasure waits in this list, and is
     * submitted when it reaches the front.
     */
    struct list unfinished;
    bool is_flushing;
    uint64_t progress_ms; /* when flushing began, or the remote last gave a good answer */
    uv_timer_t offer_timer;
    uv_timer_t resume_timer;
};

void uploader_init(struct uploader *uploader, uv_loop_t *loop, const struct remote_config *config,
                   struct remote_observer *observer);

/* Closes the uploader. Uploads that have not ended are cut short, and count as errors. */
void uploader_close(struct uploader *uploader);

/*
 * Copies the entry, and uploads it under its remote keys. If too many bytes are waiting already,
 * the entry is dropped and counted as an error.
 */
void uploader_put(struct uploader *uploader, const struct entry *entry);

/*
 * Erases a key from the remote, so that look-ups of it miss. An upload for the key that has not
 * started is dropped. A team cache has no delete operation, so the key is overwritten with a marker
 * (see envelope.h), once all earlier uploads have ended.
 */
void uploader_erase(struct uploader *uploader, const struct sha256 *key);

/* Notes that the remote has an entry, so that uploader_offer() does not ask about that entry. */
void uploader_note_present(struct uploader *uploader, struct slice remote_keys);

/*
 * Uploads the store's entry under `key` if the remote lacks it. This makes no system call, because
 * it runs for every hit. Without a `waiter`, the remote is asked only once about each entry. The
 * waiter is never called from within this call.
 */
void uploader_offer(struct uploader *uploader, struct store *store, struct slice key,
                    struct slice remote_keys, struct upload_waiter *waiter);

/*
 * Ends any backoff. From now on, errors that would start a backoff drop the waiting uploads
 * instead.
 */
void uploader_flush(struct uploader *uploader);

/*
 * Returns whether a flush is over: all uploads have ended, or have stalled for UPLOADER_STALL_MS.
 */
bool uploader_is_done(const struct uploader *uploader);

size_t uploader_pending(const struct uploader *uploader);
