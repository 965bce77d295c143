/*
 * A client daemon's side of Redis: it uploads files, adds and withdraws jobs, reads the answers,
 * and keeps the roster fresh. It connects when it is first used, and hangs up after an idle minute.
 */
#pragma once

#include "daemon/queue/messages.h"
#include "daemon/queue/replies.h"
#include "daemon/queue/roster.h"
#include "daemon/queue/totals.h"
#include "proto/base/list.h"
#include "proto/base/table.h"

/* A job on its way. Embed it in a struct of your own. */
struct delivery {
    uint64_t id;
    const char *stream;
    struct entry_id entry; /* empty until Redis has taken the job */
    struct list link;
};

struct sender;

struct sender_handlers {
    /* The delivery is over. With a null `answer`, none will come. */
    void (*on_answer)(struct delivery *delivery, const struct queue_answer *answer);
    /* The roster has been read again, or is empty because Redis cannot be reached. */
    void (*on_roster)(struct sender *sender);
    void (*on_error)(struct sender *sender, const char *cause, bool is_new);
};

/* Embed it in a struct of your own. */
struct sender {
    struct session session;
    const struct sender_handlers *handlers;
    struct roster roster;
    struct totals totals; /* the owner adds to these, and the sender passes them on */

    struct totals published;
    char name[33]; /* new for each connection, and known only to those who can read jobs */
    struct entry_id last_answer;
    uint64_t last_id;
    struct list deliveries;
    struct table by_id;
    struct table unconfirmed; /* by id: the stream of a job that was withdrawn before it arrived */
    struct table uploaded;    /* a set of SHA-256s */
    uint64_t uploaded_since_ms;
    uint64_t paused_until_ms;
    uint64_t used_ms;
    bool is_ready;
};

/* Borrows `login`. */
void sender_init(struct sender *sender, uv_loop_t *loop, const struct redis_login *login,
                 const struct sender_handlers *handlers);

/* No delivery may be left. Once the loop has ended, call sender_free(). */
void sender_close(struct sender *sender);
void sender_free(struct sender *sender);

/* Connects, or puts off hanging up. */
void sender_wake(struct sender *sender);

/* False while Redis cannot be reached, and for a second after it has refused something. */
bool sender_can_send(const struct sender *sender);

/* Borrows `stream` for the sender's life. False if the job is too large. */
bool sender_send(struct sender *sender, struct delivery *delivery, const char *stream,
                 const struct request *request, key_digest_fn *digest);

/* No callback follows. */
void sender_withdraw(struct sender *sender, struct delivery *delivery);
