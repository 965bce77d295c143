#include "proto/key.h"

#include "proto/candidates.h"

#include <stdlib.h>
#include <string.h>

/*
 * Raise the epoch only when a fix to shaderd changes results, because a new epoch turns every
 * stored result into a miss.
 */
enum { KEY_EPOCH = 1 };

struct define {
    const char *text;
    struct slice name;
    size_t position;
};

static int compare_defines(const void *a, const void *b)
{
    const struct define *left = a;
    const struct define *right = b;
    if (left->name.size != right->name.size)
        return left->name.size < right->name.size ? -1 : 1;
    const int order = memcmp(left->name.data, right->name.data, left->name.size);
    return order != 0 ? order
                      : (left->position > right->position) - (left->position < right->position);
}

/*
 * Returns whether reordering defines of different names could change the result. It can, for
 * example, if a define opens a comment.
 */
static bool order_matters(const struct request *request)
{
    for (size_t i = 0; i < request->defines.count; i++) {
        const char *text = request->defines.items[i];
        if (strpbrk(text, "\\\r\n") != NULL || strstr(text, "/*") != NULL ||
            strcspn(text, " \t(") < strcspn(text, "="))
            return true;
    }
    return !dialect_rules(request->dialect)->ignores_define_order;
}

/*
 * Returns the defines sorted by name and without overridden ones, unless their order matters. For
 * glslc the last repeat of a name wins, and the order of different names changes no module.
 */
static struct strings canonical_defines(struct arena *arena, const struct request *request)
{
    const size_t count = request->defines.count;
    if (order_matters(request))
        return request->defines;
    struct define *sorted = ARENA_NEW(arena, struct define, count);
    for (size_t i = 0; i < count; i++) {
        const char *text = request->defines.items[i];
        sorted[i] = (struct define){text, {text, strcspn(text, "=")}, i};
    }
    qsort(sorted, count, sizeof *sorted, compare_defines);

    struct strings winners = {0};
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || !slice_equal(sorted[i].name, sorted[i + 1].name))
            VEC_PUSH(arena, &winners, sorted[i].text);
    }
    return winners;
}

static void put_epoch(struct buf *out)
{
    buf_putc(out, 'E');
    wire_put_number(out, KEY_EPOCH);
}

static void put_options(struct buf *out, const struct request *request, const char *toolchain)
{
    buf_putc(out, 'T');
    wire_put_text(out, toolchain);
    buf_putc(out, 'O');
    wire_put_number(out, request->dialect);
    wire_put_number(out, request->product);
    wire_put_strings(out, &request->flags);
    wire_put_text(out, request->path_effect);
}

static void put_candidates(struct buf *out, const struct includes *candidates)
{
    wire_put_number(out, candidates->count);
    for (size_t i = 0; i < candidates->count; i++) {
        wire_put_number(out, candidates->items[i].origin);
        wire_put_number(out, candidates->items[i].base);
        wire_put_text(out, candidates->items[i].name);
    }
}

static bool has_candidates(const struct request *request)
{
    return dialect_rules(request->dialect)->lists_candidates && request->files.count > 0;
}

void key_put_plain(struct buf *out, const struct request *request, const char *toolchain,
                   key_digest_fn *digest)
{
    put_epoch(out);
    put_options(out, request, toolchain);

    struct arena arena = {0};
    const struct strings defines = canonical_defines(&arena, request);
    buf_putc(out, 'D');
    wire_put_strings(out, &defines);
    arena_close(&arena);

    for (size_t i = 0; i < request->files.count; i++) {
        const struct request_file *file = &request->files.items[i];
        buf_putc(out, 'C');
        wire_put_bytes(out, digest(file->content));
        for (size_t j = 0; j < file->includes.count; j++) {
            const struct include *include = &file->includes.items[j];
            buf_putc(out, 'I');
            wire_put_text(out, include->name);
            wire_put_number(out, include->is_angled);
            wire_put_number(out, include->origin == INCLUDE_MISSING ? 0 : 1ULL + include->file);
        }
    }
    if (has_candidates(request)) {
        buf_putc(out, 'P');
        request_encode_outputs(out, &request->outputs);
        put_candidates(out, &request->files.items[0].includes);
        put_candidates(out, &request->absent);
    }
}

static void put_location(struct buf *out, const struct request *request)
{
    struct arena arena = {0};
    const char **unkeyed = candidates_unkeyed_paths(&arena, request);
    buf_putc(out, 'L');
    wire_put_text(out, request->shows_location ? request->working_folder : NULL);
    for (size_t i = 0; i < request->files.count; i++)
        wire_put_text(out, unkeyed[i] == NULL ? request->files.items[i].real_path : NULL);
    arena_close(&arena);
}

void key_put_spellings(struct buf *out, const struct request *request)
{
    buf_putc(out, 'S');
    wire_put_text(out, request->source_name);
    wire_put_text(out, request->command_line);
    wire_put_strings(out, &request->include_dirs);
    wire_put_strings(out, &request->defines);
    for (size_t i = 0; i < request->files.count; i++) {
        const struct request_file *file = &request->files.items[i];
        wire_put_number(out, file->folder);
        for (size_t j = 0; j < file->includes.count; j++) {
            wire_put_number(out, file->includes.items[j].origin);
            wire_put_number(out, file->includes.items[j].base);
        }
    }
    if (has_candidates(request))
        put_location(out, request);
}

static struct slice local_digest(struct content *content)
{
    return SLICE_OVER(content->hash);
}

static struct hash finish(struct buf *fields)
{
    const struct hash key = hash_of(buf_slice(fields));
    buf_close(fields);
    return key;
}

struct request_keys key_for_request(const struct request *request, const char *toolchain)
{
    struct buf fields = {0};
    key_put_plain(&fields, request, toolchain, local_digest);
    const struct hash plain = hash_of(buf_slice(&fields));
    key_put_spellings(&fields, request);
    return (struct request_keys){plain, finish(&fields)};
}

struct hash key_for_folder(struct hash spelled, const char *working_folder)
{
    struct buf fields = {0};
    buf_putc(&fields, 'W');
    wire_put_bytes(&fields, SLICE_OVER(spelled));
    wire_put_text(&fields, working_folder);
    return finish(&fields);
}

struct hash key_for_optimizer(const struct request *request, const char *toolchain,
                              struct hash front_end_output)
{
    struct buf fields = {0};
    put_epoch(&fields);
    put_options(&fields, request, toolchain);
    buf_putc(&fields, 'F');
    wire_put_bytes(&fields, SLICE_OVER(front_end_output));
    return finish(&fields);
}

struct hash key_for_verdict(const char *validator, const struct strings *target_flags,
                            struct slice module)
{
    const struct hash module_hash = hash_of(module);
    struct buf fields = {0};
    put_epoch(&fields);
    buf_putc(&fields, 'V');
    wire_put_text(&fields, validator);
    wire_put_strings(&fields, target_flags);
    wire_put_bytes(&fields, SLICE_OVER(module_hash));
    return finish(&fields);
}
