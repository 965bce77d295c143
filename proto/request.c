#include "proto/request.h"

#include "proto/base/path.h"

#include <string.h>

bool toolchain_ref_is_library(const struct toolchain_ref *toolchain)
{
    return toolchain->path != NULL && path_is_library(toolchain->path);
}

void toolchain_ref_encode(struct buf *out, const struct toolchain_ref *toolchain)
{
    wire_put_number(out, toolchain->choice);
    wire_put_text(out, toolchain->path);
    wire_put_text(out, toolchain->library_path);
    wire_put_bytes(out, SLICE_OVER(toolchain->stamp));
    wire_put_number(out, toolchain->allows_residence);
}

struct toolchain_ref toolchain_ref_decode(struct wire_reader *reader)
{
    struct toolchain_ref toolchain;
    toolchain.choice = (enum toolchain_choice)wire_get_number(reader, TOOLCHAIN_NAMED);
    toolchain.path = wire_get_optional_text(reader);
    toolchain.library_path = wire_get_optional_text(reader);
    toolchain.stamp = wire_get_hash(reader);
    toolchain.allows_residence = wire_get_flag(reader);
    wire_require(reader, toolchain.choice != TOOLCHAIN_NAMED || toolchain.path != NULL);
    return toolchain;
}

void request_encode_includes(struct buf *out, const struct includes *includes)
{
    wire_put_number(out, includes->count);
    for (size_t i = 0; i < includes->count; i++) {
        const struct include *include = &includes->items[i];
        wire_put_text(out, include->name);
        wire_put_number(out, include->is_angled);
        wire_put_number(out, include->origin);
        wire_put_number(out, include->base);
        wire_put_number(out, include->file);
    }
}

static void encode_file(struct buf *out, const struct request_file *file, enum content_form form)
{
    if (form == CONTENT_INLINE)
        wire_put_bytes(out, file->content->bytes);
    else
        wire_put_number(out, file->content->id);
    wire_put_number(out, file->folder);
    wire_put_text(out, file->real_path);
    request_encode_includes(out, &file->includes);
}

void request_encode_outputs(struct buf *out, const struct request_outputs *outputs)
{
    wire_put_number(out, outputs->count);
    for (size_t i = 0; i < outputs->count; i++) {
        wire_put_number(out, outputs->items[i].product);
        wire_put_number(out, outputs->items[i].place);
        wire_put_text(out, outputs->items[i].name);
    }
}

void request_encode(struct buf *out, const struct request *request, enum content_form form)
{
    toolchain_ref_encode(out, &request->toolchain);
    wire_put_number(out, request->dialect);
    wire_put_number(out, request->product);
    wire_put_strings(out, &request->flags);
    wire_put_strings(out, &request->defines);
    wire_put_strings(out, &request->include_dirs);
    wire_put_text(out, request->source_name);
    wire_put_text(out, request->path_effect);
    wire_put_text(out, request->command_line);
    wire_put_text(out, request->uncached);
    wire_put_number(out, request->is_debug);
    wire_put_number(out, request->validates);
    wire_put_number(out, request->recaches);
    wire_put_number(out, request->is_typed);
    wire_put_number(out, request->is_probe);
    wire_put_number(out, request->limits.timeout_ms);
    wire_put_number(out, request->limits.max_memory);
    wire_put_text(out, request->working_folder);
    wire_put_text(out, request->output_name);
    wire_put_text(out, request->command);
    wire_put_number(out, request->files.count);
    for (size_t i = 0; i < request->files.count; i++)
        encode_file(out, &request->files.items[i], form);
    wire_put_number(out, request->shows_location);
    wire_put_number(out, request->is_scan_partial);
    request_encode_includes(out, &request->absent);
    request_encode_outputs(out, &request->outputs);
}

static struct content *decode_content(struct wire_reader *reader, struct arena *arena,
                                      const struct contents *contents)
{
    if (contents == NULL) {
        struct content *content = ARENA_NEW(arena, struct content, 1);
        content->bytes = wire_get_bytes(reader);
        return content;
    }
    const uint32_t id = wire_get_u32(reader);
    wire_require(reader, id < contents->count);
    return reader->failed ? NULL : contents->items[id];
}

static struct include decode_include(struct wire_reader *reader, size_t file_count,
                                     size_t include_dir_count)
{
    struct include include;
    include.name = wire_get_text(reader);
    include.is_angled = wire_get_flag(reader);
    include.origin = (enum include_origin)wire_get_number(reader, INCLUDE_AS_NAMED);
    include.base = wire_get_u32(reader);
    include.file = wire_get_u32(reader);
    wire_require(reader, include.file < file_count);
    wire_require(reader,
                 include.origin != INCLUDE_FROM_SEARCH_PATH || include.base < include_dir_count);
    return include;
}

struct includes request_decode_includes(struct wire_reader *reader, struct arena *arena,
                                        size_t file_count, size_t include_dir_count)
{
    struct includes includes = {0};
    for (size_t left = wire_get_count(reader); left > 0 && !reader->failed; left--)
        VEC_PUSH(arena, &includes, decode_include(reader, file_count, include_dir_count));
    return includes;
}

struct request_outputs request_decode_outputs(struct wire_reader *reader, struct arena *arena)
{
    struct request_outputs outputs = {0};
    for (size_t left = wire_get_count(reader); left > 0 && !reader->failed; left--) {
        struct request_output output;
        output.product = (enum product)wire_get_number(reader, PRODUCT_COUNT - 1);
        output.place = (enum output_place)wire_get_number(reader, OUTPUT_IN_FOLDER);
        output.name = wire_get_text(reader);
        VEC_PUSH(arena, &outputs, output);
    }
    return outputs;
}

static void decode_files(struct wire_reader *reader, struct arena *arena,
                         const struct contents *contents, struct request *request)
{
    const size_t count = wire_get_count(reader);
    for (size_t i = 0; i < count && !reader->failed; i++) {
        struct request_file file = {.content = decode_content(reader, arena, contents)};
        file.folder = wire_get_u32(reader);
        file.real_path = wire_get_optional_text(reader);
        file.includes = request_decode_includes(reader, arena, count, request->include_dirs.count);
        VEC_PUSH(arena, &request->files, file);
    }
    wire_require(reader, (count == 0) == (request->product == PRODUCT_NONE));
    wire_require(reader, count > 0 || request->uncached != NULL);
}

void request_decode(struct wire_reader *reader, struct arena *arena,
                    const struct contents *contents, struct request *request)
{
    *request = (struct request){.toolchain = toolchain_ref_decode(reader)};
    request->dialect = (enum dialect)wire_get_number(reader, DIALECT_COUNT - 1);
    request->product = (enum product)wire_get_number(reader, PRODUCT_COUNT - 1);
    request->flags = wire_get_strings(reader, arena);
    request->defines = wire_get_strings(reader, arena);
    request->include_dirs = wire_get_strings(reader, arena);
    request->source_name = wire_get_text(reader);
    request->path_effect = wire_get_text(reader);
    request->command_line = wire_get_optional_text(reader);
    request->uncached = wire_get_optional_text(reader);
    request->is_debug = wire_get_flag(reader);
    request->validates = wire_get_flag(reader);
    request->recaches = wire_get_flag(reader);
    request->is_typed = wire_get_flag(reader);
    request->is_probe = wire_get_flag(reader);
    request->limits.timeout_ms = wire_get_number(reader, INT64_MAX);
    request->limits.max_memory = wire_get_number(reader, INT64_MAX);
    request->working_folder = wire_get_text(reader);
    request->output_name = wire_get_text(reader);
    request->command = wire_get_text(reader);
    decode_files(reader, arena, contents, request);
    request->shows_location = wire_get_flag(reader);
    request->is_scan_partial = wire_get_flag(reader);
    request->absent =
        request_decode_includes(reader, arena, request->files.count, request->include_dirs.count);
    request->outputs = request_decode_outputs(reader, arena);
}

bool request_has_cycle(const struct request *request)
{
    /* A list of candidates does not say which file includes which. */
    if (dialect_rules(request->dialect)->lists_candidates)
        return false;
    /*
     * Sort the files topologically. Files that the sort never reaches are in a cycle, or included
     * from one.
     */
    struct arena arena = {0};
    size_t *includers = ARENA_NEW(&arena, size_t, request->files.count);
    for (size_t i = 0; i < request->files.count; i++) {
        const struct request_file *file = &request->files.items[i];
        for (size_t j = 0; j < file->includes.count; j++)
            includers[file->includes.items[j].file] +=
                file->includes.items[j].origin != INCLUDE_MISSING;
    }
    VEC(uint32_t) sorted = {0};
    if (request->files.count > 0 && includers[0] == 0)
        VEC_PUSH(&arena, &sorted, 0);
    for (size_t i = 0; i < sorted.count; i++) {
        const struct request_file *file = &request->files.items[sorted.items[i]];
        for (size_t j = 0; j < file->includes.count; j++) {
            const struct include *include = &file->includes.items[j];
            if (include->origin != INCLUDE_MISSING && --includers[include->file] == 0)
                VEC_PUSH(&arena, &sorted, include->file);
        }
    }
    const bool has_cycle = sorted.count < request->files.count;
    arena_close(&arena);
    return has_cycle;
}
