#include "daemon/order.h"

#include "proto/base/path.h"
#include "proto/spirv.h"

#include <stdlib.h>

struct order *order_new(struct services *services, struct slice payload,
                        const struct contents *contents, uint32_t *id)
{
    struct order *order = MEM_NEW(struct order);
    struct request *request = &order->request;
    if (!message_get_compile(arena_copy(&order->arena, payload), &order->arena, contents, id,
                             request)) {
        arena_close(&order->arena);
        free(order);
        return NULL;
    }
    for (size_t i = 0; i < request->files.count; i++)
        blob_retain(request->files.items[i].content);
    order->services = services;
    order->toolchain = toolchains_get(&services->toolchains, &request->toolchain);
    return order_retain(order);
}

struct order *order_retain(struct order *order)
{
    order->references++;
    return order;
}

void order_release(struct order *order)
{
    if (--order->references > 0)
        return;
    for (size_t i = 0; i < order->request.files.count; i++)
        blob_release(order->request.files.items[i].content);
    remote_release(order->remote);
    toolchain_release(order->toolchain);
    arena_close(&order->arena);
    free(order);
}

/*
 * Whether an include may be /dev/stdin or /dev/fd/0. Caches can hold modules for which a compiler
 * that was not resident read that as empty, and nothing tells them from right ones.
 */
static bool may_include_stdin(const struct request *request)
{
    for (size_t i = 0; i < request->files.count; i++) {
        const struct request_file *file = &request->files.items[i];
        for (size_t j = 0; j < file->includes.count; j++) {
            const char *name = path_name(file->includes.items[j].name);
            if (text_equal(name, "stdin") || text_equal(name, "0"))
                return true;
        }
    }
    return false;
}

void order_settle(struct order *order)
{
    struct request *request = &order->request;
    const struct identity *identity = &order->toolchain->identity;
    const bool names_file =
        request->toolchain.choice != TOOLCHAIN_BUILTIN && request->toolchain.path != NULL;
    const char *opacity = NULL;
    if (identity->mode == MODE_OPAQUE || identity->dialect != request->dialect)
        opacity = "the compiler is a script or a shim";
    else if (names_file && !hash_equal(identity->stamp, request->toolchain.stamp))
        opacity = "the daemon sees another compiler at that path";

    order->mode =
        opacity != NULL || request->product == PRODUCT_NONE ? MODE_OPAQUE : identity->mode;
    if (order->mode == MODE_OPAQUE && toolchain_ref_is_library(&request->toolchain))
        order->mode = MODE_UNUSABLE;
    if (request->uncached == NULL)
        request->uncached = opacity;
    if (request->uncached == NULL && order->mode == MODE_EXTERNAL && may_include_stdin(request))
        request->uncached = "an include may be standard input";
    order->keys = key_for_request(request, identity->id);
    order->spelled_anywhere = order->keys.spelled;
    if (request->command_line != NULL)
        order->keys.spelled = key_for_folder(order->keys.spelled, request->working_folder);
}

bool order_uses_cache(const struct order *order)
{
    return order->request.uncached == NULL && !order->request.recaches;
}

struct remote_keys order_remote_keys(const struct order *order)
{
    struct buf fields = {0};
    key_put_plain(&fields, &order->request, order->toolchain->identity.id, blob_sha256);
    struct remote_keys keys = {.plain = sha256_of(buf_slice(&fields))};
    key_put_spellings(&fields, &order->request);
    keys.spelled = sha256_of(buf_slice(&fields));
    buf_close(&fields);
    return keys;
}

enum shown_folder { SHOWS_NO_FOLDER, SHOWS_OWN_FOLDER, SHOWS_OTHER_FOLDER };

static enum shown_folder shown_folder(const struct request *request, const struct result *result)
{
    struct arena arena = {0};
    struct slice folder;
    enum shown_folder shown = SHOWS_NO_FOLDER;
    if (request->command_line != NULL &&
        spirv_find_working_folder(result_module(result, &arena), &folder))
        shown = slice_equal(folder, slice_of(request->working_folder)) ? SHOWS_OWN_FOLDER
                                                                       : SHOWS_OTHER_FOLDER;
    arena_close(&arena);
    return shown;
}

/* Team caches and older local ones keep a module that shows a folder under its spelled key. */
static bool decode(const struct order *order, struct arena *arena, const struct entry *entry,
                   struct result *result)
{
    return result_decode_record(arena, entry->record, entry->module, result) &&
           result_fits(result, &order->request) &&
           shown_folder(&order->request, result) != SHOWS_OTHER_FOLDER;
}

static bool find_under(const struct order *order, struct hash key, struct arena *arena,
                       struct result *result)
{
    struct entry entry;
    return store_get(&order->services->store, arena, SLICE_OVER(key), &entry) &&
           decode(order, arena, &entry, result);
}

bool order_find(const struct order *order, struct arena *arena, struct result *result)
{
    return (!order->request.is_debug && find_under(order, order->keys.plain, arena, result)) ||
           find_under(order, order->spelled_anywhere, arena, result) ||
           (order->request.command_line != NULL &&
            find_under(order, order->keys.spelled, arena, result));
}

static void keep_locally(const struct order *order, const struct entry *entry,
                         const struct result *result, bool is_spelled)
{
    struct hash key = is_spelled ? order->spelled_anywhere : order->keys.plain;
    if (shown_folder(&order->request, result) != SHOWS_NO_FOLDER)
        key = order->keys.spelled;
    if (!store_put(&order->services->store, SLICE_OVER(key), entry))
        stats_add(&order->services->stats, STAT_NOT_STORED, 1);
}

bool order_adopt(const struct order *order, struct arena *arena, const struct entry *entry,
                 struct result *result)
{
    if (!decode(order, arena, entry, result))
        return false;
    keep_locally(order, &(struct entry){entry->record, entry->module, true}, result,
                 result_shows_path(result, &order->request));
    return true;
}

static void upload(const struct order *order, const struct entry *entry, bool is_spelled)
{
    struct uploader *uploader = &order->remote->uploader;
    const struct remote_keys keys = order_remote_keys(order);
    uploader_put(uploader, is_spelled ? &keys.spelled : &keys.plain, entry);
    if (is_spelled && !order->request.is_debug) {
        const struct entry signpost = {0};
        uploader_put(uploader, &keys.plain, &signpost);
    }
}

void order_keep(const struct order *order, const struct result *result)
{
    struct buf record = {0};
    result_encode_record(&record, result);
    const struct entry entry = {buf_slice(&record), result->artifact, true};
    const bool is_spelled = result_shows_path(result, &order->request);
    keep_locally(order, &entry, result, is_spelled);
    if (order->remote != NULL && !order->remote->config.is_read_only)
        upload(order, &entry, is_spelled);
    buf_close(&record);
}
