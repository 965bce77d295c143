#include "daemon/worker/dxc/outputs.h"

#include "daemon/worker/dxc/files.h"
#include "proto/base/utf8.h"
#include "proto/outputs.h"

enum { HEADER_BYTES_PER_LINE = 12 };

struct collector {
    struct arena *arena;
    const struct dxc_options *options;
    struct dxc_compiler *compiler;
    struct dxc_result *result;
    struct slice main_output;
};

/* Returns the role of the option that names the output, or DXC_UNKNOWN for an output on stdout. */
static enum dxc_role role_of(const struct request_output *output, const struct dxc_options *options)
{
    for (int role = DXC_FIRST_OUTPUT; role < DXC_ROLE_COUNT; role++) {
        if (options->values[role] != NULL && text_equal(options->values[role], output->name))
            return (enum dxc_role)role;
    }
    return DXC_UNKNOWN;
}

/* An output on stdout needs the executable, which converts the text for the console. */
bool dxc_outputs_are_possible(const struct request *request, const struct dxc_options *options)
{
    for (size_t i = 0; i < request->outputs.count; i++) {
        if (role_of(&request->outputs.items[i], options) == DXC_UNKNOWN)
            return false;
    }
    return true;
}

/* Copies the bytes of a blob, which may be null, and releases it. */
static struct slice take_bytes(struct arena *arena, struct dxc_blob *blob)
{
    if (blob == NULL)
        return SLICE("");
    const struct slice bytes =
        arena_copy(arena, (struct slice){blob->methods->data(blob), blob->methods->size(blob)});
    DXC_RELEASE(blob);
    return bytes;
}

static struct slice without_terminator(struct slice text)
{
    if (text.size > 0 && text.data[text.size - 1] == '\0')
        text.size--;
    return text;
}

static struct slice side_output(const struct collector *collector, enum dxc_output_kind kind)
{
    struct dxc_result *result = collector->result;
    struct dxc_blob *blob = NULL;
    if (result->methods->has_output(result, kind))
        result->methods->output(result, kind, DXC_BLOB_ID, &blob, NULL);
    return take_bytes(collector->arena, blob);
}

static struct slice make_listing(const struct collector *collector)
{
    struct dxc_blob *text = NULL;
    collector->compiler->methods->disassemble(
        collector->compiler, dxc_files_blob(collector->arena, collector->main_output), &text);
    return without_terminator(take_bytes(collector->arena, text));
}

/*
 * Returns the C header, which holds the listing inside #if 0 and then the container as an array.
 * Its lines end in CRLF.
 */
static struct slice make_header(const struct collector *collector)
{
    const char *const *values = collector->options->values;
    const struct slice listing = make_listing(collector);
    if (listing.size == 0)
        return listing;
    struct buf text = {0};
    buf_printf(&text, "#if 0\n%s\n#endif\n\nconst unsigned char ", listing.data);
    if (values[DXC_VARIABLE_NAME] != NULL)
        buf_puts(&text, values[DXC_VARIABLE_NAME]);
    else if (text_after(values[DXC_PROFILE], "lib_") != NULL)
        buf_puts(&text, "g_lib.no::entry");
    else
        buf_printf(&text, "g_%s",
                   values[DXC_ENTRY_POINT] != NULL ? values[DXC_ENTRY_POINT] : "main");
    buf_puts(&text, "[] = {");
    for (size_t i = 0; i < collector->main_output.size; i++)
        buf_printf(&text, "%s%s 0x%02x", i > 0 ? "," : "",
                   i % HEADER_BYTES_PER_LINE == 0 ? "\n " : "",
                   (unsigned char)collector->main_output.data[i]);
    buf_puts(&text, "\n};\n");
    return arena_replace(collector->arena, arena_take(collector->arena, &text), SLICE("\n"),
                         SLICE("\r\n"));
}

static struct slice make_output(const struct collector *collector, enum dxc_role role)
{
    switch (role) {
    case DXC_OBJECT:
        return collector->main_output;
    case DXC_HEADER:
        return make_header(collector);
    case DXC_LISTING:
        return make_listing(collector);
    case DXC_REFLECTION:
        return side_output(collector, DXC_OUTPUT_REFLECTION);
    case DXC_ROOT_SIGNATURE:
        return side_output(collector, DXC_OUTPUT_ROOT_SIGNATURE);
    case DXC_SHADER_HASH:
        return side_output(collector, DXC_OUTPUT_SHADER_HASH);
    default:
        return without_terminator(collector->main_output);
    }
}

static struct slice read_messages(const struct collector *collector)
{
    struct dxc_blob *blob = NULL;
    collector->result->methods->messages(collector->result, &blob);
    const struct slice text = take_bytes(collector->arena, blob);
    return text.data[0] != '\0' ? slice_of(arena_printf(collector->arena, "%s\n", text.data))
                                : SLICE("");
}

/*
 * Returns whether the result needs work that only the executable does: printing remarks, writing
 * extra files, or converting text for the console.
 */
static bool needs_executable(const struct collector *collector, struct slice messages)
{
    struct dxc_result *result = collector->result;
    return without_terminator(side_output(collector, DXC_OUTPUT_REMARKS)).size > 0 ||
           result->methods->has_output(result, DXC_OUTPUT_EXTRA_FILES) || !utf8_is_valid(messages);
}

static struct result collect(struct collector *collector, const struct request *request)
{
    struct dxc_result *compiled = collector->result;
    struct result result = {.diagnostics = read_messages(collector)};
    dxc_status status = DXC_FAILED;
    compiled->methods->status(compiled, &status);
    if (status < 0 || needs_executable(collector, result.diagnostics)) {
        result_fail(&result, status < 0 ? OUTCOME_ERROR : OUTCOME_UNSUPPORTED, NULL);
        return result;
    }
    if (collector->options->counts[DXC_NO_WARNINGS] > 0)
        result.diagnostics = SLICE("");
    struct dxc_blob *main_output = NULL;
    compiled->methods->main_output(compiled, &main_output);
    collector->main_output = take_bytes(collector->arena, main_output);
    struct slice *files = ARENA_NEW(collector->arena, struct slice, request->outputs.count);
    for (size_t i = 0; i < request->outputs.count; i++)
        files[i] = make_output(collector, role_of(&request->outputs.items[i], collector->options));
    outputs_succeed(&result, collector->arena, request, files);
    return result;
}

struct result dxc_outputs_collect(struct arena *arena, const struct request *request,
                                  const struct dxc_options *options, struct dxc_compiler *compiler,
                                  struct dxc_result *compiled)
{
    void *full_result = NULL;
    if (compiled->methods->object.query(compiled, DXC_RESULT_ID, &full_result) < 0)
        return (struct result){.outcome = OUTCOME_UNSUPPORTED};
    struct collector collector = {arena, options, compiler, full_result, SLICE("")};
    const struct result result = collect(&collector, request);
    DXC_RELEASE(collector.result);
    return result;
}
