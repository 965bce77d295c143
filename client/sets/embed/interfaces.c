#include "client/sets/embed/interfaces.h"

#include "proto/base/hash.h"

/* A report takes kilobytes, so duplicates are freed whenever this many modules are pending. */
enum { MAX_PENDING = 2048 };

static const struct reflected *keep_once(struct interfaces *interfaces, json_t *report)
{
    struct buf text = {0};
    json_write(&text, report);
    const struct hash hash = hash_of(buf_slice(&text));
    buf_close(&text);
    struct reflected *reflected = table_get(&interfaces->by_hash, SLICE_OVER(hash));
    if (reflected == NULL) {
        reflected = ARENA_NEW(&interfaces->arena, struct reflected, 1);
        *reflected = (struct reflected){json_incref(report), interfaces->distinct.count};
        VEC_PUSH(&interfaces->arena, &interfaces->distinct, reflected);
        table_put(&interfaces->by_hash, SLICE_OVER(hash), reflected);
    }
    return reflected;
}

const char *interfaces_finish(struct interfaces *interfaces)
{
    if (interfaces->pending.count > 0)
        reflection_finish(&interfaces->reflection);
    for (size_t i = 0; i < interfaces->pending.count; i++) {
        const struct pending_interface *pending = &interfaces->pending.items[i];
        const char *cause = json_get_text(pending->report, "reflection_error");
        if (cause == NULL)
            *pending->destination = keep_once(interfaces, pending->report);
        else if (interfaces->error == NULL)
            interfaces->error = arena_printf(&interfaces->arena, "shaderd: cannot reflect '%s': %s",
                                             pending->name, cause);
        json_decref(pending->report);
    }
    interfaces->pending.count = 0;
    return interfaces->error;
}

void interfaces_add(struct interfaces *interfaces, const char *name, struct slice module,
                    struct slice unstripped, const struct reflected **destination)
{
    json_t *report = json_object();
    reflection_add_stripped(&interfaces->reflection, unstripped, module, report);
    VEC_PUSH(&interfaces->arena, &interfaces->pending,
             (struct pending_interface){name, report, destination});
    if (interfaces->pending.count == MAX_PENDING)
        interfaces_finish(interfaces);
}

void interfaces_close(struct interfaces *interfaces)
{
    interfaces_finish(interfaces);
    for (size_t i = 0; i < interfaces->distinct.count; i++)
        json_decref(interfaces->distinct.items[i]->report);
    table_close(&interfaces->by_hash);
    arena_close(&interfaces->arena);
}
