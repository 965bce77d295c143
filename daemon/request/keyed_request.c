#include "daemon/request/keyed_request.h"

#include "proto/base/path.h"
#include "proto/spirv.h"

#include <stdlib.h>
#include <string.h>

struct keyed_request *keyed_request_new(struct services *daemon, struct slice payload,
                                        const struct contents *contents, uint64_t received_us)
{
    struct keyed_request *keyed = MEM_NEW(struct keyed_request);
    struct request *request = &keyed->request;
    if (!message_get_compile(arena_copy(&keyed->arena, payload), &keyed->arena, contents,
                             &keyed->id, request)) {
        arena_close(&keyed->arena);
        free(keyed);
        return NULL;
    }
    for (size_t i = 0; i < request->files.count; i++)
        content_retain(request->files.items[i].content);
    keyed->daemon = daemon;
    keyed->toolchain = toolchains_get(&daemon->toolchains, &request->toolchain, received_us);
    return keyed_request_retain(keyed);
}

struct keyed_request *keyed_request_retain(struct keyed_request *keyed)
{
    keyed->references++;
    return keyed;
}

void keyed_request_release(struct keyed_request *keyed)
{
    if (--keyed->references > 0)
        return;
    for (size_t i = 0; i < keyed->request.files.count; i++)
        content_release(keyed->request.files.items[i].content);
    remote_release(keyed->remote);
    toolchain_release(keyed->toolchain);
    arena_close(&keyed->arena);
    free(keyed);
}

/*
 * Returns whether an include may be /dev/stdin or /dev/fd/0. If the client runs the compiler, such
 * a request bypasses the caches. They may hold modules for which the compiler read that include as
 * empty, and those modules cannot be told apart from correct ones.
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

static void choose_mode(struct keyed_request *keyed, const char *difference)
{
    struct request *request = &keyed->request;
    const struct identity *identity = &keyed->toolchain->identity;
    const bool names_file =
        request->toolchain.choice != TOOLCHAIN_BUILTIN && request->toolchain.path != NULL;
    if (difference != NULL) {
        const bool can_be_run =
            request->toolchain.path != NULL && !toolchain_ref_is_library(&request->toolchain);
        keyed->mode = can_be_run ? MODE_OPAQUE : MODE_UNUSABLE;
        request->uncached = difference;
        return;
    }
    const char *why_opaque = NULL;
    if (identity->mode == MODE_OPAQUE || identity->dialect != request->dialect)
        why_opaque = "the compiler is a script or a shim";
    else if (names_file && !hash_equal(identity->stamp, request->toolchain.stamp))
        why_opaque = "the daemon sees another compiler at that path";

    keyed->mode =
        why_opaque != NULL || request->product == PRODUCT_NONE ? MODE_OPAQUE : identity->mode;
    if (keyed->mode == MODE_OPAQUE && toolchain_ref_is_library(&request->toolchain))
        keyed->mode = MODE_UNUSABLE;
    if (request->uncached == NULL)
        request->uncached = why_opaque;
    if (request->uncached == NULL && keyed->mode == MODE_EXTERNAL && may_include_stdin(request))
        request->uncached = "an include may be standard input";
}

void keyed_request_prepare(struct keyed_request *keyed, const char *difference)
{
    const struct request *request = &keyed->request;
    choose_mode(keyed, difference);
    keyed->equivalence = (struct equivalence){0};
    keyed->keys = key_for_request(request, keyed->toolchain->identity.id);
    keyed->spelled_anywhere = keyed->keys.spelled;
    if (request->command_line != NULL)
        keyed->keys.spelled = key_for_folder(keyed->keys.spelled, request->working_folder);
}

bool keyed_request_uses_cache(const struct keyed_request *keyed)
{
    return keyed->request.uncached == NULL && !keyed->request.recaches;
}

struct remote_keys keyed_request_remote_keys(const struct keyed_request *keyed)
{
    struct buf fields = {0};
    key_put_plain(&fields, &keyed->request, keyed->toolchain->identity.id, content_sha256);
    struct remote_keys keys = {.plain = sha256_of(buf_slice(&fields))};
    key_put_spellings(&fields, &keyed->request);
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

/*
 * Decodes an entry, and returns whether it can answer the request. The working folder must be
 * checked here, because team caches and older local caches store a module that contains a working
 * folder under the spelled key, which does not include that folder.
 */
static bool decode(const struct keyed_request *keyed, struct arena *arena,
                   const struct entry *entry, struct result *result)
{
    return result_decode_record(arena, entry->record, entry->module, result) &&
           result_fits(result, &keyed->request) &&
           shown_folder(&keyed->request, result) != SHOWS_OTHER_FOLDER;
}

/*
 * Returns the team-cache keys of an entry, concatenated. A result that is stored under its spelled
 * key also needs a marker under the plain key, which sends look-ups on to the spelled key. A debug
 * request needs no marker, because its look-ups skip the plain key.
 */
static struct slice remote_keys_of_entry(const struct keyed_request *keyed, struct arena *arena,
                                         bool is_spelled)
{
    const struct remote_keys keys = keyed_request_remote_keys(keyed);
    const struct sha256 pair[] = {is_spelled ? keys.spelled : keys.plain, keys.plain};
    const size_t count = is_spelled && !keyed->request.is_debug ? 2 : 1;
    return arena_copy(arena, (struct slice){(const char *)pair, count * sizeof *pair});
}

/* Returns the uploader of the client's team cache, or null if the client may not write to one. */
static struct uploader *uploader_of(const struct keyed_request *keyed)
{
    return keyed->remote != NULL && !keyed->remote->config.is_read_only ? &keyed->remote->uploader
                                                                        : NULL;
}

static bool find_under(struct keyed_request *keyed, struct hash key, struct arena *arena,
                       struct result *result)
{
    struct store *store = &keyed->daemon->store;
    struct entry entry;
    if (!store_get(store, arena, SLICE_OVER(key), &entry))
        return false;
    keyed->was_taken_back |= entry.record.size == 0;
    if (!decode(keyed, arena, &entry, result))
        return false;
    /*
     * An entry from format 1 of the database has no team-cache keys. Add them now, because they can
     * be computed only from a request.
     */
    if (entry.remote_keys.size == 0) {
        entry.remote_keys = remote_keys_of_entry(keyed, arena, !hash_equal(key, keyed->keys.plain));
        entry.is_listed = true;
        store_put(store, SLICE_OVER(key), &entry);
    }
    if (uploader_of(keyed) != NULL)
        uploader_offer(uploader_of(keyed), store, SLICE_OVER(key), entry.remote_keys, NULL);
    return true;
}

bool keyed_request_find(struct keyed_request *keyed, struct arena *arena, struct result *result)
{
    return (!keyed->request.is_debug && find_under(keyed, keyed->keys.plain, arena, result)) ||
           find_under(keyed, keyed->spelled_anywhere, arena, result) ||
           (keyed->request.command_line != NULL &&
            find_under(keyed, keyed->keys.spelled, arena, result));
}

/* Stores the entry in the local store, and returns the key that was used. */
static struct hash keep_locally(const struct keyed_request *keyed, const struct entry *entry,
                                const struct result *result, bool is_spelled)
{
    struct hash key = is_spelled ? keyed->spelled_anywhere : keyed->keys.plain;
    if (shown_folder(&keyed->request, result) != SHOWS_NO_FOLDER)
        key = keyed->keys.spelled;
    if (!store_put(&keyed->daemon->store, SLICE_OVER(key), entry))
        stats_add(&keyed->daemon->stats, STAT_NOT_STORED, 1);
    return key;
}

bool keyed_request_adopt(const struct keyed_request *keyed, struct arena *arena,
                         const struct entry *entry, struct result *result)
{
    if (!decode(keyed, arena, entry, result))
        return false;
    const bool is_spelled = result_shows_path(result, &keyed->request);
    const struct entry local = {entry->record, entry->module, true,
                                remote_keys_of_entry(keyed, arena, is_spelled),
                                entry->packed_module};
    keep_locally(keyed, &local, result, is_spelled);
    if (uploader_of(keyed) != NULL)
        uploader_note_present(uploader_of(keyed), local.remote_keys);
    return true;
}

struct stored_result keyed_request_keep(const struct keyed_request *keyed,
                                        const struct result *result)
{
    struct buf record = {0};
    result_encode_record(&record, result);
    struct arena arena = {0};
    const bool is_spelled = result_shows_path(result, &keyed->request);
    const struct entry entry = {buf_slice(&record), result->artifact, true,
                                remote_keys_of_entry(keyed, &arena, is_spelled),
                                result->packed_artifact};
    struct stored_result stored = {.key = keep_locally(keyed, &entry, result, is_spelled)};
    if (uploader_of(keyed) != NULL) {
        uploader_put(uploader_of(keyed), &entry);
        memcpy(&stored.remote_key, entry.remote_keys.data, sizeof stored.remote_key);
        stored.remote = keyed->remote;
    }
    arena_close(&arena);
    buf_close(&record);
    return stored;
}
