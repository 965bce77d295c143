#include "daemon/reports/miss_inputs.h"

#include "proto/base/path.h"
#include "proto/include_trace.h"

#include <string.h>

/* This many digits of a digest are enough to tell two versions of one file apart. */
enum { DIGEST_DIGITS = 12 };

enum { MAX_CHAIN_SIZE = 256 };

int64_t miss_inputs_family(const struct request *request)
{
    const struct hash hash = hash_of(slice_of(path_name(request->source_name)));
    int64_t family = 0;
    memcpy(&family, hash.bytes, sizeof family);
    return family;
}

static void put(struct buf *out, struct miss_input miss_input)
{
    wire_put_number(out, miss_input.kind);
    wire_put_text(out, miss_input.name);
    wire_put_text(out, miss_input.value);
    wire_put_text(out, miss_input.label);
}

static const char *brief(struct arena *arena, const char *digest)
{
    return arena_printf(arena, "%.*s", DIGEST_DIGITS, digest);
}

static void put_options(struct buf *out, struct arena *arena, const struct request *request)
{
    if (request->product == PRODUCT_DISASSEMBLY || request->product == PRODUCT_HEX)
        put(out, (struct miss_input){MISS_INPUT_FLAG, request->product == PRODUCT_HEX ? "-x" : "-S",
                                     "", ""});
    for (size_t i = 0; i < request->flags.count; i++) {
        /*
         * Arguments that do not start with "-" are values of the preceding flag, so join them to
         * it.
         */
        const char *flag = request->flags.items[i];
        while (i + 1 < request->flags.count && request->flags.items[i + 1][0] != '-')
            flag = arena_printf(arena, "%s %s", flag, request->flags.items[++i]);
        put(out, (struct miss_input){MISS_INPUT_FLAG, flag, "", ""});
    }
    for (size_t i = request->defines.count; i > 0; i--) {
        struct slice value = slice_of(request->defines.items[i - 1]);
        struct slice name = {0};
        slice_split(&value, '=', &name);
        put(out, (struct miss_input){MISS_INPUT_DEFINE, arena_copy(arena, name).data,
                                     arena_copy(arena, value).data, ""});
    }
}

/*
 * Returns the name that identifies a header: its includer's name, ">", and the name in the
 * #include. A long name is replaced by its hash, because the names' total size would otherwise be
 * quadratic in the depth of the includes.
 */
static const char *chain_name(struct arena *arena, const char *includer, const char *include)
{
    const char *name = arena_printf(arena, "%s>%s", includer, include);
    if (strlen(name) <= MAX_CHAIN_SIZE)
        return name;
    const struct hash hash = hash_of(slice_of(name));
    return hash_hex(arena, SLICE_OVER(hash));
}

/*
 * A header is named by the chain of includes that leads to it, which is the same in every checkout.
 */
static void put_files(struct buf *out, struct arena *arena, const struct request *request)
{
    struct walk walk;
    walk_init(&walk, arena, request);
    walk_everything(&walk);
    const char **names = ARENA_NEW(arena, const char *, request->files.count);
    for (uint32_t i = 0; i < walk.visits.count; i++) {
        const struct visit *visit = &walk.visits.items[i];
        if (names[visit->file] != NULL)
            continue;
        names[visit->file] =
            i == 0 ? ""
                   : chain_name(arena, names[walk.visits.items[visit->step.parent].file],
                                walk_file(&walk, visit->step.parent)
                                    ->includes.items[visit->step.include]
                                    .name);
        const char *digest = hash_hex(arena, SLICE_OVER(walk_file(&walk, i)->content->hash));
        put(out, (struct miss_input){MISS_INPUT_FILE, names[visit->file], brief(arena, digest),
                                     visit->spelling});
    }
}

static void put_key(struct buf *out, struct hash key)
{
    wire_put_number(out, MISS_INPUT_KEY);
    wire_put_bytes(out, SLICE_OVER(key));
}

struct slice miss_inputs_encode(struct arena *arena, const struct keyed_request *keyed,
                                bool was_compiled)
{
    const struct request *request = &keyed->request;
    const struct identity *identity = &keyed->toolchain->identity;
    struct arena scratch = {0};
    struct buf out = {0};
    wire_put_text(&out, request->source_name);
    wire_put_text(&out, request->output_name);
    wire_put_text(&out, request->working_folder);
    wire_put_number(&out, request->recaches);
    for (size_t i = 0; i < identity->files.count; i++) {
        const struct code_file *file = &identity->files.items[i];
        put(&out, (struct miss_input){MISS_INPUT_TOOLCHAIN, i == 0 ? "" : path_name(file->path),
                                      brief(&scratch, file->sha256), file->path});
    }
    put_options(&out, &scratch, request);
    put_files(&out, &scratch, request);
    put(&out,
        (struct miss_input){MISS_INPUT_PATH, MISS_INPUT_SOURCE_PATH, request->source_name, ""});
    for (size_t i = 0; i < request->include_dirs.count; i++)
        put(&out,
            (struct miss_input){MISS_INPUT_PATH, arena_printf(&scratch, "of -I number %zu", i + 1),
                                request->include_dirs.items[i], ""});
    put_key(&out, keyed->keys.plain);
    put_key(&out, keyed->spelled_anywhere);
    if (!was_compiled)
        wire_put_number(&out, MISS_INPUT_NOT_COMPILED);
    arena_close(&scratch);
    return arena_take(arena, &out);
}

bool miss_inputs_decode(struct arena *arena, struct slice bytes, struct miss_inputs *inputs)
{
    struct wire_reader reader = {.rest = bytes};
    *inputs = (struct miss_inputs){.source_name = wire_get_text(&reader), .was_compiled = true};
    inputs->output_name = wire_get_text(&reader);
    inputs->working_folder = wire_get_text(&reader);
    inputs->recaches = wire_get_flag(&reader);
    while (reader.rest.size > 0 && !reader.failed) {
        struct miss_input miss_input;
        miss_input.kind = (enum miss_input_kind)wire_get_number(&reader, MISS_INPUT_NOT_COMPILED);
        if (miss_input.kind == MISS_INPUT_KEY) {
            VEC_PUSH(arena, &inputs->keys, wire_get_bytes(&reader));
        } else if (miss_input.kind == MISS_INPUT_NOT_COMPILED) {
            inputs->was_compiled = false;
        } else {
            miss_input.name = wire_get_text(&reader);
            miss_input.value = wire_get_text(&reader);
            miss_input.label = wire_get_text(&reader);
            VEC_PUSH(arena, &inputs->list, miss_input);
        }
    }
    return wire_finished(&reader);
}
