#include "daemon/queue/sender.h"

#include "daemon/queue/layout.h"

#include <stdio.h>

enum { IDLE_MS = 60000, PAUSE_MS = 1000, ANSWERS_PER_READ = 256 };

static struct sender *sender_of(struct session *session)
{
    return CONTAINER_OF(session, struct sender, session);
}

static uint64_t now_ms(const struct sender *sender)
{
    return uv_now(sender->session.timer.loop);
}

/*
 * After an error, Redis may be full or may have lost files. Pause, and then upload all files again.
 */
static void pause_sending(struct sender *sender)
{
    sender->paused_until_ms = now_ms(sender) + PAUSE_MS;
    table_close(&sender->uploaded);
}

static void forget(struct sender *sender, struct delivery *delivery)
{
    table_remove(&sender->by_id, SLICE_OVER(delivery->id));
    list_remove(&delivery->link);
}

static void end_delivery(struct sender *sender, struct delivery *delivery,
                         const struct queue_answer *answer)
{
    forget(sender, delivery);
    sender->handlers->on_answer(delivery, answer);
}

static void take_answer(struct sender *sender, struct slice message)
{
    struct queue_answer answer;
    const bool is_sound = queue_answer_decode(message, &answer);
    if (!is_sound)
        session_note_error(&sender->session, "an answer is damaged or too large");
    struct delivery *delivery = table_get(&sender->by_id, SLICE_OVER(answer.id));
    if (delivery == NULL)
        return;
    if (is_sound && answer.status == QUEUE_LACKS_FILE)
        session_note_error(&sender->session, "a file is missing from Redis, or damaged");
    end_delivery(sender, delivery, is_sound ? &answer : NULL);
}

static void read_answers(struct sender *sender);

static void on_answers(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    struct sender *sender = sender_of(session);
    if (reply_is_error(reply)) {
        session_break(session, NULL);
        return;
    }
    const redisReply *entries = reply_at(reply_at(reply, 0), 1);
    for (size_t i = 0; i < reply_count(entries); i++) {
        sender->last_answer = reply_entry_id(reply_at(reply_at(entries, i), 0));
        take_answer(sender, reply_entry_value(reply_at(entries, i)));
    }
    if (reply_count(entries) > 0)
        session_send(&session->blocking, NULL, 0, "XTRIM " QUEUE_ANSWERS_PREFIX "%s MINID %s",
                     sender->name, sender->last_answer.text);
    read_answers(sender);
}

static void read_answers(struct sender *sender)
{
    session_send(&sender->session.blocking, on_answers, 0,
                 "XREAD COUNT %d BLOCK %d STREAMS " QUEUE_ANSWERS_PREFIX "%s %s", ANSWERS_PER_READ,
                 QUEUE_BLOCK_MS, sender->name, sender->last_answer.text);
}

static void on_roster(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    struct sender *sender = sender_of(session);
    roster_take(&sender->roster, reply);
    sender->handlers->on_roster(sender);
}

static void on_time(struct session *session, const redisReply *reply, uint64_t tag)
{
    const uint64_t server_ms = session_take_time(session, reply, tag);
    if (server_ms > 0)
        roster_ask(session, server_ms, on_roster);
    else
        session_break(session, NULL);
}

static void on_stream_made(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    struct sender *sender = sender_of(session);
    sender->is_ready = reply_number(reply_at(reply, 1)) == 1;
    if (sender->is_ready)
        read_answers(sender);
    else
        session_break(session, NULL);
}

static void on_up(struct session *session)
{
    struct sender *sender = sender_of(session);
    struct arena arena = {0};
    snprintf(sender->name, sizeof sender->name, "%s", queue_name_random(&arena, 16));
    arena_close(&arena);
    sender->last_answer = (struct entry_id){"0"};
    /*
     * Create the stream of answers with XGROUP CREATE, although the group is never used. Creating
     * it with XADD would need an ACL that lets this client add answers to every client's stream.
     */
    struct session_connection *commands = &session->commands;
    session_send(commands, NULL, 0, "MULTI");
    session_send(commands, NULL, 0, "XGROUP CREATE " QUEUE_ANSWERS_PREFIX "%s unused $ MKSTREAM",
                 sender->name);
    session_send(commands, NULL, 0, "PEXPIRE " QUEUE_ANSWERS_PREFIX "%s %d", sender->name,
                 QUEUE_KEY_LIFE_MS);
    session_send(commands, on_stream_made, 0, "EXEC");
    session_ask_time(session, on_time);
}

static void on_stream_renewed(struct session *session, const redisReply *reply, uint64_t tag)
{
    (void)tag;
    if (reply_number(reply) == 0)
        session_break(session, reply_is_error(reply) ? NULL : "Redis has lost the answers' stream");
}

static void on_beat(struct session *session)
{
    struct sender *sender = sender_of(session);
    if (list_is_empty(&sender->deliveries) && now_ms(sender) - sender->used_ms > IDLE_MS) {
        session_set_wanted(session, false);
        return;
    }
    if (!sender->is_ready) {
        sender->handlers->on_roster(sender);
        return;
    }
    session_send(&session->commands, on_stream_renewed, 0, "PEXPIRE " QUEUE_ANSWERS_PREFIX "%s %d",
                 sender->name, QUEUE_KEY_LIFE_MS);
    totals_publish(session, &sender->totals, &sender->published);
    session_ask_time(session, on_time);
}

static void on_down(struct session *session)
{
    struct sender *sender = sender_of(session);
    sender->is_ready = false;
    table_close(&sender->uploaded);
    while (!list_is_empty(&sender->deliveries))
        end_delivery(sender, CONTAINER_OF(sender->deliveries.previous, struct delivery, link),
                     NULL);
    table_close(&sender->unconfirmed);
    roster_close(&sender->roster);
    sender->handlers->on_roster(sender);
}

static void on_error(struct session *session, const char *cause, bool is_new)
{
    struct sender *sender = sender_of(session);
    pause_sending(sender);
    sender->handlers->on_error(sender, cause, is_new);
}

static const struct session_handlers session_handlers = {on_up, on_beat, on_down, on_error};

void sender_init(struct sender *sender, uv_loop_t *loop, const struct redis_login *login,
                 const struct sender_handlers *handlers)
{
    *sender = (struct sender){.handlers = handlers};
    list_init(&sender->deliveries);
    session_init(&sender->session, loop, login, &session_handlers);
}

void sender_close(struct sender *sender)
{
    struct session *session = &sender->session;
    if (sender->is_ready) {
        totals_publish(session, &sender->totals, &sender->published);
        session_send(&session->commands, NULL, 0, "DEL " QUEUE_ANSWERS_PREFIX "%s", sender->name);
    }
    session_close(session);
}

void sender_free(struct sender *sender)
{
    roster_close(&sender->roster);
    table_close(&sender->by_id);
    table_close(&sender->unconfirmed);
    table_close(&sender->uploaded);
}

void sender_wake(struct sender *sender)
{
    sender->used_ms = now_ms(sender);
    session_set_wanted(&sender->session, true);
}

bool sender_can_send(const struct sender *sender)
{
    return sender->is_ready && !sender->session.is_broken &&
           now_ms(sender) >= sender->paused_until_ms;
}

static void upload_files(struct sender *sender, const struct request *request,
                         key_digest_fn *digest)
{
    /*
     * Forget the uploads after half of a file's lifetime in Redis, so that a file that is still in
     * use is uploaded again well before it expires.
     */
    if (now_ms(sender) - sender->uploaded_since_ms > QUEUE_FILE_LIFE_MS / 2) {
        table_close(&sender->uploaded);
        sender->uploaded_since_ms = now_ms(sender);
    }
    struct arena arena = {0};
    for (size_t i = 0; i < request->files.count; i++) {
        struct content *content = request->files.items[i].content;
        if (table_add(&sender->uploaded, digest(content)))
            session_send(&sender->session.commands, NULL, 0, "SET " QUEUE_FILE_PREFIX "%s %b PX %d",
                         hash_hex(&arena, digest(content)), content->bytes.data,
                         content->bytes.size, QUEUE_FILE_LIFE_MS);
    }
    arena_close(&arena);
}

static void delete_entry(struct sender *sender, const char *stream, const struct entry_id *entry)
{
    if (sender->is_ready && entry->text[0] != '\0')
        session_send(&sender->session.commands, NULL, 0, "XDEL %s %s", stream, entry->text);
}

static void on_job_added(struct session *session, const redisReply *reply, uint64_t id)
{
    struct sender *sender = sender_of(session);
    const struct entry_id entry = reply_entry_id(reply);
    struct delivery *delivery = table_get(&sender->by_id, SLICE_OVER(id));
    const char *withdrawn_from = table_get(&sender->unconfirmed, SLICE_OVER(id));
    if (withdrawn_from != NULL) {
        table_remove(&sender->unconfirmed, SLICE_OVER(id));
        delete_entry(sender, withdrawn_from, &entry);
    } else if (delivery != NULL && entry.text[0] != '\0') {
        delivery->entry = entry;
    } else if (delivery != NULL) {
        pause_sending(sender);
        end_delivery(sender, delivery, NULL);
    }
}

bool sender_send(struct sender *sender, struct delivery *delivery, const char *stream,
                 const struct request *request, key_digest_fn *digest)
{
    *delivery = (struct delivery){.id = ++sender->last_id, .stream = stream};
    struct buf job = {0};
    queue_job_encode(&job, sender->name, delivery->id, request, digest);
    const bool fits = job.size <= QUEUE_MAX_JOB_SIZE;
    if (fits) {
        upload_files(sender, request, digest);
        /* NOMKSTREAM is needed because a stream that XADD created would never expire. */
        session_send(&sender->session.commands, on_job_added, delivery->id,
                     "XADD %s NOMKSTREAM * job %b", stream, job.data, job.size);
        table_put(&sender->by_id, SLICE_OVER(delivery->id), delivery);
        list_append(&sender->deliveries, &delivery->link);
    }
    buf_close(&job);
    return fits;
}

void sender_withdraw(struct sender *sender, struct delivery *delivery)
{
    forget(sender, delivery);
    if (delivery->entry.text[0] == '\0')
        table_put(&sender->unconfirmed, SLICE_OVER(delivery->id), mem_unconst(delivery->stream));
    delete_entry(sender, delivery->stream, &delivery->entry);
}
