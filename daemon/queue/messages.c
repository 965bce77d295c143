#include "daemon/queue/messages.h"

#include "cache/remote/envelope.h"
#include "daemon/queue/allowed_options.h"
#include "proto/base/mem.h"
#include "proto/outputs.h"

#include <string.h>
#include <uv.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-._"

/*
 * The made-up paths under which a helper compiles. No shader contains them by chance, so finding
 * one in a module proves that the compiler embedded a path.
 */
#define SOURCE_NAME "@shaderd-queue/source"
#define FOLDER_NAME "@shaderd-queue/include"

enum { MAX_INCLUDE_FOLDERS = 4096, MAX_ENVELOPE_SIZE = QUEUE_MAX_ANSWER_SIZE - 256 };

bool queue_name_is_sound(const char *name)
{
    const size_t size = strspn(name, NAME_BYTES);
    return size > 0 && size <= QUEUE_MAX_NAME_SIZE && name[size] == '\0';
}

const char *queue_name_from(struct arena *arena, const char *text)
{
    struct buf name = {0};
    for (; *text != '\0' && name.size < QUEUE_MAX_NAME_SIZE; text++)
        buf_append(&name, strchr(NAME_BYTES, *text) != NULL ? (struct slice){text, 1} : SLICE("_"));
    return arena_take(arena, &name).data;
}

const char *queue_name_random(struct arena *arena, size_t size)
{
    /* The time keeps names distinct even if the system cannot supply random bytes. */
    uint64_t seed[4] = {uv_hrtime()};
    uv_random(NULL, NULL, &seed[1], sizeof seed - sizeof seed[0], 0, NULL);
    const struct sha256 digest = sha256_of(SLICE_OVER(seed));
    return hash_hex(arena, (struct slice){SLICE_OVER(digest).data, size});
}

static bool lists_candidates(const struct request *request)
{
    return dialect_rules(request->dialect)->lists_candidates;
}

/*
 * Returns whether `path_effect` is safe to send. A libshaderc worker puts that text into a
 * file name, so only harmless characters are allowed.
 */
static bool has_sound_path_effect(const struct request *request)
{
    return lists_candidates(request) || request->path_effect[0] == '\0' ||
           queue_name_is_sound(request->path_effect);
}

bool queue_can_carry(const struct request *request)
{
    size_t size = 0;
    for (size_t i = 0; i < request->files.count; i++)
        size += request->files.items[i].content->bytes.size;
    if (request->is_debug || request->uncached != NULL || size > QUEUE_MAX_SOURCES_SIZE ||
        request->include_dirs.count > MAX_INCLUDE_FOLDERS || !has_sound_path_effect(request))
        return false;
    /*
     * Send no job whose options the helper would refuse. glslc's options need no check here,
     * because the client has already parsed them.
     */
    return request->dialect == DIALECT_GLSLC
               ? request->product == PRODUCT_MODULE
               : !request->is_scan_partial && queue_allows_options(request);
}

static void encode_file(struct buf *out, const struct request_file *file, key_digest_fn *digest)
{
    wire_put_bytes(out, digest(file->content));
    wire_put_number(out, file->folder);
    request_encode_includes(out, &file->includes);
}

static void encode_paths(struct buf *out, const struct request *request)
{
    wire_put_text(out, request->source_name);
    for (size_t i = 0; i < request->include_dirs.count; i++)
        wire_put_text(out, request->include_dirs.items[i]);
    for (size_t i = 0; i < request->files.count; i++)
        wire_put_text(out, request->files.items[i].real_path);
    request_encode_includes(out, &request->absent);
    request_encode_outputs(out, &request->outputs);
}

static void decode_paths(struct wire_reader *reader, struct arena *arena, struct request *request)
{
    request->source_name = wire_get_text(reader);
    for (size_t i = 0; i < request->include_dirs.count; i++)
        request->include_dirs.items[i] = wire_get_text(reader);
    for (size_t i = 0; i < request->files.count; i++)
        request->files.items[i].real_path = wire_get_optional_text(reader);
    request->absent =
        request_decode_includes(reader, arena, request->files.count, request->include_dirs.count);
    request->outputs = request_decode_outputs(reader, arena);
    if (request->outputs.count > 0)
        request->product = outputs_product(&request->outputs);
}

void queue_job_encode(struct buf *out, const char *client, uint64_t id,
                      const struct request *request, key_digest_fn *digest)
{
    wire_put_text(out, client);
    wire_put_number(out, id);
    wire_put_strings(out, &request->flags);
    wire_put_strings(out, &request->defines);
    wire_put_text(out, request->path_effect);
    wire_put_number(out, request->include_dirs.count);
    wire_put_number(out, request->limits.timeout_ms);
    wire_put_number(out, request->limits.max_memory);
    wire_put_number(out, request->files.count);
    for (size_t i = 0; i < request->files.count; i++)
        encode_file(out, &request->files.items[i], digest);
    if (lists_candidates(request))
        encode_paths(out, request);
}

/* Gives the request the made-up names under which a helper compiles it. */
static void make_up_names(struct arena *arena, struct request *request, size_t folder_count)
{
    request->source_name = SOURCE_NAME;
    request->include_dirs = (struct strings){0};
    for (size_t i = 0; i < folder_count; i++)
        VEC_PUSH(arena, &request->include_dirs, FOLDER_NAME);
}

static void decode_file(struct wire_reader *reader, struct arena *arena, size_t file_count,
                        struct queue_job *job)
{
    struct sha256 digest = {0};
    const struct slice bytes = wire_get_bytes(reader);
    wire_require(reader, bytes.size == sizeof digest.bytes);
    if (!reader->failed)
        memcpy(digest.bytes, bytes.data, sizeof digest.bytes);
    struct request_file file = {.folder = wire_get_u32(reader)};
    file.includes =
        request_decode_includes(reader, arena, file_count, job->request.include_dirs.count);
    for (size_t i = 0; i < file.includes.count && !lists_candidates(&job->request); i++)
        wire_require(reader, file.includes.items[i].origin != INCLUDE_AS_NAMED);
    VEC_PUSH(arena, &job->digests, digest);
    VEC_PUSH(arena, &job->request.files, file);
}

bool queue_job_decode(struct slice message, enum dialect dialect, struct arena *arena,
                      struct queue_job *job)
{
    struct wire_reader reader = {.rest = message};
    const char *client = wire_get_text(&reader);
    *job = (struct queue_job){
        .id = wire_get_number(&reader, UINT64_MAX),
        .request = {.dialect = dialect,
                    .product = PRODUCT_MODULE,
                    .working_folder = "",
                    .output_name = "",
                    .command = ""},
    };
    if (reader.failed || !queue_name_is_sound(client))
        return false;
    job->client = client;
    wire_require(&reader, message.size <= QUEUE_MAX_JOB_SIZE);

    struct request *request = &job->request;
    request->flags = wire_get_strings(&reader, arena);
    request->defines = wire_get_strings(&reader, arena);
    request->path_effect = wire_get_text(&reader);
    make_up_names(arena, request, (size_t)wire_get_number(&reader, MAX_INCLUDE_FOLDERS));
    request->limits.timeout_ms = wire_get_number(&reader, INT64_MAX);
    request->limits.max_memory = wire_get_number(&reader, INT64_MAX);
    const size_t file_count = wire_get_count(&reader);
    for (size_t i = 0; i < file_count && !reader.failed; i++)
        decode_file(&reader, arena, file_count, job);
    if (lists_candidates(request))
        decode_paths(&reader, arena, request);
    return wire_finished(&reader) && file_count > 0 && has_sound_path_effect(request) &&
           queue_allows_options(request);
}

struct sha256 queue_result_key(const struct request *request, const char *toolchain,
                               key_digest_fn *digest)
{
    struct buf fields = {0};
    key_put_plain(&fields, request, toolchain, digest);
    const struct sha256 key = sha256_of(buf_slice(&fields));
    buf_close(&fields);
    return key;
}

static bool is_silent_success(const struct result *result)
{
    return result->outcome == OUTCOME_SUCCESS && result->diagnostics.size == 0 &&
           result->printed.size == 0 && result->cause == NULL && result->warnings == 0 &&
           result->errors == 0 && result->exit_status == 0 && result->echo == ECHO_NONE;
}

struct slice queue_result_seal(struct arena *arena, const struct sha256 *key,
                               const struct result *result)
{
    if (!is_silent_success(result))
        return SLICE("");
    /*
     * Send `start_up_steps` as 0. It shares a field of the record with the exit status, so clients
     * of earlier releases would read any other value as an exit status, and refuse the result.
     */
    struct result sent = *result;
    sent.start_up_steps = 0;
    struct buf record = {0};
    result_encode_record(&record, &sent);
    const struct slice envelope = envelope_encode(
        arena, key, &(struct entry){.record = buf_slice(&record), .module = result->artifact});
    buf_close(&record);
    return envelope.size <= MAX_ENVELOPE_SIZE ? envelope : SLICE("");
}

enum queue_verdict queue_result_open(struct arena *arena, const struct sha256 *key,
                                     struct slice envelope, const struct request *request,
                                     struct result *result)
{
    struct entry entry;
    if (envelope_decode(arena, key, envelope, &entry) != ENVELOPE_VALID ||
        !result_decode_record(arena, entry.record, entry.module, result) ||
        !is_silent_success(result) || !result_fits(result, request))
        return QUEUE_RESULT_DAMAGED;
    result->packed_artifact = entry.packed_module;
    struct request as_compiled = *request;
    if (!lists_candidates(request))
        make_up_names(arena, &as_compiled, request->include_dirs.count);
    return result_shows_path(result, &as_compiled) ? QUEUE_RESULT_SHOWS_PATH : QUEUE_RESULT_USABLE;
}

void queue_answer_encode(struct buf *out, const struct queue_answer *answer)
{
    wire_put_number(out, answer->id);
    wire_put_text(out, answer->helper);
    wire_put_number(out, answer->status);
    wire_put_number(out, answer->compile_us);
    wire_put_bytes(out, answer->envelope);
}

bool queue_answer_decode(struct slice message, struct queue_answer *answer)
{
    struct wire_reader reader = {.rest = message};
    answer->id = wire_get_number(&reader, UINT64_MAX);
    answer->helper = wire_get_text(&reader);
    answer->status = (enum queue_status)wire_get_number(&reader, QUEUE_DECLINED);
    answer->compile_us = wire_get_number(&reader, INT64_MAX);
    answer->envelope = wire_get_bytes(&reader);
    return wire_finished(&reader) && message.size <= QUEUE_MAX_ANSWER_SIZE &&
           queue_name_is_sound(answer->helper);
}
