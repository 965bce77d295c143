/*
 * The sender is how a client's daemon talks to Redis. It uploads files, adds and withdraws jobs,
 * reads the answers, and keeps the roster up to date. It connects when it is first used, and
 * disconnects after an idle minute.
 */
#pragma once

#include "daemon/queue/messages.h"
#include "daemon/queue/replies.h"
#include "daemon/queue/roster.h"
#include "daemon/queue/totals.h"
#include "proto/base/list.h"
#include "proto/base/table.h"

/* A job that has been sent and not yet answered. Embed it in a struct of your own. */
struct delivery {
    uint64_t id;
    const char *stream;
    struct entry_id entry; /* the job's id in the stream; empty until Redis has replied to XADD */
    struct list link;
};

struct sender;

struct sender_handlers {
    /* Called when a sent job has ended. `answer` is null if no answer will come. */
    void (*on_answer)(struct delivery *delivery, const struct queue_answer *answer);
    /* Called when the roster has been read again, or is empty because Redis cannot be reached. */
    void (*on_roster)(struct sender *sender);
    void (*on_error)(struct sender *sender, const char *cause, bool is_new);
};

/* A daemon's connection to one queue. Embed this struct in a struct of your own. */
struct sender {
    struct session session;
    const struct sender_handlers *handlers;
    struct roster roster;
    struct totals totals; /* the owner adds to these, and the sender publishes them in Redis */

    struct totals published;
    /*
     * This client's random name, which is part of the key of its stream of answers. Each connection
     * gets a new name, which only Redis users that may read jobs can learn.
     */
    char name[33];
    struct entry_id last_answer;
    uint64_t last_id;
    struct list deliveries;
    struct table by_id;
    /*
     * The jobs that were withdrawn before Redis replied to their XADD, and so must be deleted when
     * the reply comes. Maps each delivery's id to its stream.
     */
    struct table unconfirmed;
    struct table uploaded; /* the SHA-256s of the files that Redis has */
    uint64_t uploaded_since_ms;
    uint64_t paused_until_ms;
    uint64_t used_ms;
    bool is_ready;
};

/* Borrows `login`, and does not connect yet. */
void sender_init(struct sender *sender, uv_loop_t *loop, const struct redis_login *login,
                 const struct sender_handlers *handlers);

/* Closes the sender. No delivery may be left. Once the loop has ended, call sender_free(). */
void sender_close(struct sender *sender);
void sender_free(struct sender *sender);

/* Connects if necessary, and restarts the one-minute idle timeout. */
void sender_wake(struct sender *sender);

/*
 * Returns false while Redis cannot be reached, and for a second after any error, such as a refused
 * command.
 */
bool sender_can_send(const struct sender *sender);

/*
 * Sends a job. Borrows `stream` for the sender's lifetime. Returns false if the job is too large.
 */
bool sender_send(struct sender *sender, struct delivery *delivery, const char *stream,
                 const struct request *request, key_digest_fn *digest);

/* Withdraws a job. No callback for the delivery follows. */
void sender_withdraw(struct sender *sender, struct delivery *delivery);
