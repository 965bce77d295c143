#include "daemon/dedupe/dedupe.h"

#include "daemon/dedupe/budget.h"
#include "daemon/dedupe/essence.h"
#include "daemon/dedupe/link.h"
#include "daemon/reports/record.h"
#include "proto/platform/clock.h"
#include "proto/platform/log.h"

enum { MAX_OUTLINED_SIZE = 4 << 20 };

struct dedupe_toolchain {
    struct self_check *self_check;
    struct budget budget;
    const char *last_refusal;
    struct hash last_refused_source;
    /* The key under which the store keeps the self-check's failure, for later daemons to find. */
    struct hash failure_key;
};

static struct dedupe_toolchain *toolchain_for(struct services *daemon, const char *id)
{
    struct dedupe *dedupe = &daemon->dedupe;
    struct dedupe_toolchain *toolchain = table_get(&dedupe->toolchains, slice_of(id));
    if (toolchain != NULL)
        return toolchain;
    toolchain = ARENA_NEW(&dedupe->arena, struct dedupe_toolchain, 1);
    toolchain->self_check = self_checks_get(&daemon->self_checks, SOURCE_DEDUPLICATION, id);
    toolchain->failure_key = hash_of(slice_of(
        arena_printf(&dedupe->arena, "deduplication %d failed for %s", ESSENCE_VERSION, id)));
    struct entry entry;
    if (store_get(&daemon->store, &dedupe->arena, SLICE_OVER(toolchain->failure_key), &entry))
        self_check_retire(toolchain->self_check, arena_copy(&dedupe->arena, entry.record).data);
    table_put(&dedupe->toolchains, slice_of(id), toolchain);
    return toolchain;
}

const char *dedupe_limitation(struct services *daemon, const char *toolchain_id,
                              enum dialect dialect)
{
    if (toolchain_id == NULL || !store_is_open(&daemon->store))
        return "nothing is cached";
    if (language_of(dialect) == NULL)
        return "the program has no preprocessor";
    const struct dedupe_toolchain *toolchain = toolchain_for(daemon, toolchain_id);
    if (toolchain->self_check->failure != NULL || budget_is_left(&toolchain->budget))
        return toolchain->self_check->failure;
    return "it has not paid of late, so only some requests are examined";
}

/*
 * Records why the request cannot be deduplicated, and returns whether the reason or the source
 * differs from the previous call's. The variants of one shader usually arrive together, and need
 * only one line in the log.
 */
static bool is_new_refusal(struct dedupe_toolchain *toolchain, const struct request *request,
                           const char *refusal)
{
    const struct hash source = request->files.items[0].content->hash;
    const bool is_new =
        refusal != toolchain->last_refusal || !hash_equal(source, toolchain->last_refused_source);
    toolchain->last_refusal = refusal;
    toolchain->last_refused_source = source;
    return is_new;
}

static void find_essence(struct keyed_request *keyed, struct dedupe_toolchain *toolchain)
{
    struct equivalence *equivalence = &keyed->equivalence;
    struct outline_cache *outlines = &keyed->daemon->dedupe.outlines;
    if (outlines->source_size > MAX_OUTLINED_SIZE)
        outline_cache_close(outlines);
    struct essence essence;
    const char *refusal = essence_find(&essence, outlines, &keyed->arena, &keyed->request,
                                       keyed->toolchain->identity.id);
    if (refusal == NULL) {
        equivalence->toolchain = toolchain;
        equivalence->key = hash_of(buf_slice(&essence.fields));
        equivalence->is_entered = essence.is_entered;
        if (keyed->remote != NULL)
            equivalence->remote_key = sha256_of(buf_slice(&essence.fields));
    } else if (!keyed->request.is_debug && is_new_refusal(toolchain, &keyed->request, refusal)) {
        log_printf("%s is not deduplicated: %s", keyed->request.source_name, refusal);
    }
    buf_close(&essence.fields);
}

/*
 * Returns the deduplication state of the request's toolchain, or null if the request is not
 * deduplicated.
 */
static struct dedupe_toolchain *toolchain_of(const struct keyed_request *keyed)
{
    const struct request *request = &keyed->request;
    if (keyed->dedupe_mode == DEDUPE_OFF || request->uncached != NULL || request->is_probe ||
        keyed->toolchain->identity.id == NULL || language_of(request->dialect) == NULL ||
        !store_is_open(&keyed->daemon->store))
        return NULL;
    struct dedupe_toolchain *toolchain =
        toolchain_for(keyed->daemon, keyed->toolchain->identity.id);
    return toolchain->self_check->failure == NULL ? toolchain : NULL;
}

static void examine(struct keyed_request *keyed)
{
    if (keyed->equivalence.is_examined)
        return;
    keyed->equivalence.is_examined = true;
    struct dedupe_toolchain *toolchain = toolchain_of(keyed);
    if (toolchain == NULL ||
        !(budget_is_left(&toolchain->budget) || keyed->dedupe_mode == DEDUPE_UNCHECKED))
        return;
    const uint64_t started_us = clock_now_us();
    find_essence(keyed, toolchain);
    budget_spend(&toolchain->budget, clock_now_us() - started_us);
}

bool dedupe_may_share(const struct keyed_request *keyed)
{
    const struct equivalence *equivalence = &keyed->equivalence;
    return equivalence->toolchain != NULL && equivalence->toolchain->self_check->failure == NULL &&
           !equivalence->must_compile && keyed_request_uses_cache(keyed);
}

static bool is_silent_success(const struct result *result)
{
    return result->outcome == OUTCOME_SUCCESS && result->diagnostics.size == 0 &&
           result->printed.size == 0 && result->warnings == 0;
}

/* Hashes every part of a result that a caller can see, including the headers in its depfile. */
static struct hash digest_of(const struct request *request, const struct result *result)
{
    struct arena arena = {0};
    struct walk walk;
    walk_init(&walk, &arena, request);
    walk_replay(&walk, &result->trace);
    const struct strings headers = walk_headers(&walk);
    struct buf fields = {0};
    wire_put_number(&fields, is_silent_success(result));
    wire_put_number(&fields, result->echo);
    wire_put_bytes(&fields, result->artifact);
    wire_put_strings(&fields, &headers);
    const struct hash digest = hash_of(arena_take(&arena, &fields));
    arena_close(&arena);
    return digest;
}

/*
 * Decodes an equivalent request's `entry` into `result`, stores a copy under this request's key,
 * and returns true. Returns false if the entry cannot answer this request, or if the self-check
 * picks this request to be compiled and compared.
 */
static bool share(struct keyed_request *keyed, struct arena *arena, const struct entry *entry,
                  struct result *result, struct stored_result *copy)
{
    struct equivalence *equivalence = &keyed->equivalence;
    struct dedupe_toolchain *toolchain = equivalence->toolchain;
    if (!dedupe_may_share(keyed) ||
        !result_decode_record(arena, entry->record, entry->module, result) ||
        !is_silent_success(result) || !result_fits(result, &keyed->request))
        return false;
    if (keyed->dedupe_mode == DEDUPE_AUTO &&
        check_schedule_take(&toolchain->self_check->schedule)) {
        equivalence->must_compile = equivalence->is_check = true;
        equivalence->expected = digest_of(&keyed->request, result);
        return false;
    }
    *copy = keyed_request_keep(keyed, result);
    self_check_note(toolchain->self_check, *copy);
    budget_note_saving(&toolchain->budget, result->plain_us - result_start_up_us(result));
    return true;
}

bool dedupe_find(struct keyed_request *keyed, struct arena *arena, struct result *result)
{
    examine(keyed);
    if (!dedupe_may_share(keyed))
        return false;
    struct entry entry;
    struct stored_result copy;
    const enum link_status status = link_follow(keyed, arena, &entry);
    keyed->equivalence.must_compile = status == LINK_UNSHAREABLE;
    return status == LINK_FOUND && share(keyed, arena, &entry, result, &copy);
}

bool dedupe_adopt(struct keyed_request *keyed, struct arena *arena, const struct entry *entry,
                  struct result *result)
{
    struct stored_result copy;
    if (!share(keyed, arena, entry, result, &copy))
        return false;
    if (hash_equal(copy.key, keyed->keys.plain))
        link_store(keyed, &copy.key);
    return true;
}

static void compare(const struct keyed_request *keyed, const struct result *result, bool is_stored)
{
    const struct dedupe_toolchain *toolchain = keyed->equivalence.toolchain;
    struct self_check *self_check = toolchain->self_check;
    struct store *store = &keyed->daemon->store;
    if (!is_stored) {
        check_schedule_repeat(&self_check->schedule);
    } else if (hash_equal(digest_of(&keyed->request, result), keyed->equivalence.expected)) {
        check_schedule_pass(&self_check->schedule);
    } else if (self_check->failure == NULL) {
        self_check_fail(self_check,
                        arena_printf(&keyed->daemon->dedupe.arena,
                                     "a compile of %s differed from an equivalent request's result",
                                     keyed->request.source_name));
        log_printf("deduplication ends: %s", self_check->failure);
        record_mismatch(store, &keyed->request, "deduplication mismatch", self_check->failure);
        store_put(store, SLICE_OVER(toolchain->failure_key),
                  &(struct entry){.record = slice_of(self_check->failure), .module = SLICE("")});
    }
}

/*
 * Returns whether the files that the compiler read are those that the essence predicted. Files are
 * compared by content, because one file can occur at several indexes of `request->files`.
 */
static bool trace_agrees(const struct keyed_request *keyed, const struct result *result)
{
    const struct request *request = &keyed->request;
    if (dialect_rules(request->dialect)->lists_candidates)
        return true;
    struct arena arena = {0};
    struct walk walk;
    walk_init(&walk, &arena, request);
    walk_replay(&walk, &result->trace);
    struct table read = {0};
    struct table predicted = {0};
    for (uint32_t i = 0; i < walk.visits.count; i++)
        table_add(&read, SLICE_OVER(walk_file(&walk, i)->content->hash));
    bool agrees = true;
    for (size_t i = 0; i < request->files.count; i++) {
        const struct slice content = SLICE_OVER(request->files.items[i].content->hash);
        const enum truth is_entered = keyed->equivalence.is_entered[i];
        if (table_get(&read, content) == NULL)
            agrees &= is_entered != TRUTH_YES;
        else if (is_entered != TRUTH_NO)
            table_add(&predicted, content);
    }
    agrees &= predicted.count == read.count;
    table_close(&read);
    table_close(&predicted);
    arena_close(&arena);
    return agrees;
}

void dedupe_take_compiled(struct keyed_request *keyed, const struct result *result,
                          const struct stored_result *stored)
{
    struct dedupe_toolchain *toolchain = toolchain_of(keyed);
    if (toolchain == NULL)
        return;
    budget_note_compile(&toolchain->budget, result->cpu_us);
    if (keyed->equivalence.is_check)
        compare(keyed, result, stored != NULL);
    if (keyed->equivalence.toolchain == NULL || stored == NULL)
        return;
    /* A result that shows a path is not stored under the plain key, and must not be shared. */
    const bool can_share = is_silent_success(result) &&
                           hash_equal(stored->key, keyed->keys.plain) &&
                           trace_agrees(keyed, result);
    link_store(keyed, can_share ? &stored->key : NULL);
    if (can_share)
        link_upload(keyed, stored);
}
