#include "client/import/calls.h"

#include "client/build/manifest/names.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/glslc_options.h"

#include <ctype.h>
#include <string.h>

/* A module that a call wrote. */
struct written {
    const struct recorded_call *call;
    const struct parsed_input *input;
    const char *folder; /* of the call */
    const char *output; /* absolute */
};

struct importer {
    struct imported *imported;
    struct arena *arena;
    const struct setup *setup;
    const char *path;
    struct sources sources;
    VEC(struct written *) modules;
    struct table by_output;       /* of struct written */
    struct table known_arguments; /* of struct argument */
};

static const char *at_call(const struct importer *importer, const struct recorded_call *call,
                           const char *text)
{
    return arena_printf(importer->arena, "%s:%zu: %s", importer->path, call->line, text);
}

static void note(struct importer *importer, const struct recorded_call *call, const char *text)
{
    VEC_PUSH(importer->arena, &importer->imported->notes, at_call(importer, call, text));
}

/* ".." after a symbolic link leads elsewhere than its text suggests, so the disk decides those. */
static const char *absolute_path(struct arena *arena, const char *folder, const char *path)
{
    const char *joined = path_resolve(arena, folder, path);
    const char *plain = path_normalize(arena, joined);
    const struct file_id meant = stamp_of_path(joined).id;
    const struct file_id found = stamp_of_path(plain).id;
    const char *real = file_real_path(arena, path_folder(arena, joined));
    return slice_equal(SLICE_OVER(meant), SLICE_OVER(found)) || real == NULL
               ? plain
               : path_normalize(arena, path_resolve(arena, real, path_name(joined)));
}

/* Debug information holds paths as they were typed, so those stay, where they lead to the file. */
static const char *respell(const struct importer *importer, const struct written *module,
                           const char *path)
{
    struct arena *arena = importer->arena;
    const char *here = importer->setup->working_folder;
    if (module->input->is_debug &&
        text_equal(path_resolve(arena, module->folder, path), path_resolve(arena, here, path)))
        return path;
    const char *relative = path_relative(arena, here, absolute_path(arena, module->folder, path));
    return relative[0] != '\0' ? relative : ".";
}

/* Why the input gave no module that a manifest could give; or null. */
static const char *reason_to_skip(struct arena *arena, const struct written *module)
{
    const struct parsed_input *input = module->input;
    if (!product_holds_module(input->product))
        return "it makes no module";
    if (text_equal(input->output.path, "-") ||
        stamp_kind(stamp_of_path(module->output)) == FILE_SPECIAL)
        return "it writes no file";
    const char *source = path_resolve(arena, module->folder, input->source_name);
    if (input->is_stdin || stamp_kind(stamp_of_path(source)) != FILE_REGULAR)
        return arena_printf(arena, "its source %s is not a file", input->source_name);
    return NULL;
}

/* A build that was recorded twice, or that tried again, kept what its last call wrote. */
static void add_module(struct importer *importer, struct written module)
{
    struct written *kept = table_get(&importer->by_output, slice_of(module.output));
    if (kept == NULL) {
        kept = ARENA_NEW(importer->arena, struct written, 1);
        table_put(&importer->by_output, slice_of(module.output), kept);
        VEC_PUSH(importer->arena, &importer->modules, kept);
    }
    *kept = module;
}

/* The call's module is missing from the manifest. */
static void leave_out(struct importer *importer, const struct recorded_call *call,
                      const char *reason)
{
    note(importer, call, arena_printf(importer->arena, "left out: %s", reason));
    importer->imported->is_incomplete = true;
}

/* For a command that was not wholly understood. Without -o, a compiler names the file itself. */
static bool may_write_module(const struct recorded_call *call, const struct parsed_command *parsed)
{
    return (strings_contain(&call->arguments, "-o") || parsed->inputs.count > 0) &&
           !strings_contain(&call->arguments, "-");
}

static bool has_line_break(const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++) {
        if (strpbrk(words->items[i], "\r\n") != NULL)
            return true;
    }
    return false;
}

static const char *take_call(struct importer *importer, const struct recorded_call *call)
{
    struct arena *arena = importer->arena;
    struct imported *imported = importer->imported;
    const struct compiler *compiler =
        call->compiler != NULL ? call->compiler : importer->setup->compiler;
    const char *folder = call->folder != NULL ? call->folder : importer->setup->working_folder;
    const struct parsed_command *parsed =
        compiler->parse(arena, &importer->sources, folder, &call->arguments);
    if (parsed->why_not_plain != NULL) {
        note(importer, call, arena_printf(arena, "left out: %s", parsed->why_not_plain));
        imported->is_incomplete |= may_write_module(call, parsed);
        return NULL;
    }
    for (size_t i = 0; i < parsed->inputs.count; i++) {
        const struct parsed_input *input = &parsed->inputs.items[i];
        const struct written module = {call, input, folder,
                                       absolute_path(arena, folder, input->output.path)};
        const char *reason = reason_to_skip(arena, &module);
        if (reason != NULL) {
            note(importer, call, arena_printf(arena, "left out: %s", reason));
            continue;
        }
        if (input->orders_defines) {
            leave_out(importer, call, "a manifest cannot keep the order of -D, -U and -P");
            continue;
        }
        if (has_line_break(&call->arguments)) {
            leave_out(importer, call, "a manifest cannot hold an argument of several lines");
            continue;
        }
        if (imported->compiler != NULL && imported->compiler != compiler)
            return at_call(importer, call,
                           "a manifest has one compiler, and earlier calls are of another; import "
                           "each compiler's lines apart");
        imported->compiler = compiler;
        add_module(importer, module);
    }
    return NULL;
}

static struct slice define_name(const char *define)
{
    return (struct slice){define, strcspn(define, "=")};
}

/* Whether `defines` can be a map, in any order: each is of a plain name, and none repeats one. */
static bool are_independent(const struct strings *defines)
{
    struct table names = {0};
    bool are_plain = true;
    for (size_t i = 0; i < defines->count && are_plain; i++) {
        const char *define = defines->items[i];
        const struct slice name = define_name(define);
        are_plain = name.size > 0 && !isdigit((unsigned char)define[0]) &&
                    table_add(&names, name) && strpbrk(define, "\\\r\n") == NULL &&
                    strstr(define, "/*") == NULL && text_after(define, "GL_") == NULL;
        for (size_t j = 0; j < name.size; j++)
            are_plain &= isalnum((unsigned char)define[j]) || define[j] == '_';
    }
    table_close(&names);
    return are_plain;
}

/* glslc's options of which the last wins are arguments of their own. Returns the other flags. */
static struct strings add_glslc_options(struct importer *importer, const struct strings *flags,
                                        struct argument_set *set)
{
    struct strings ordered = {0};
    struct options options = {0};
    options_from_flags(&options, importer->arena, flags);
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i].id < OPTION_STANDARD)
            argument_set_add(set, importer->arena, &importer->known_arguments,
                             (struct argument){.flags = options.items[i].words});
        else
            strings_extend(importer->arena, &ordered, &options.items[i].words);
    }
    return ordered;
}

/* Flags whose order may matter stay together, so that no axis can come between them. */
static struct argument_set arguments_of(struct importer *importer, const struct written *module)
{
    struct arena *arena = importer->arena;
    const struct parsed_input *input = module->input;
    const struct dialect_rules *rules = dialect_rules(importer->imported->compiler->dialect);
    struct argument_set set = {0};
    struct strings ordered = {0};
    if (rules->can_be_libshaderc)
        ordered = add_glslc_options(importer, &input->flags, &set);
    else
        strings_extend(arena, &ordered, &input->module_flags);
    for (size_t i = 0; i < input->include_dirs.count; i++)
        VEC_PUSH(
            arena, &ordered,
            arena_printf(arena, "-I%s", respell(importer, module, input->include_dirs.items[i])));

    const struct strings *defines =
        rules->can_be_libshaderc ? &input->defines : &input->module_defines;
    const bool shows_order = input->is_debug && !rules->ignores_define_order;
    const bool is_map = !shows_order && are_independent(defines);
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        const struct slice name = define_name(define);
        if (is_map)
            argument_set_add(&set, arena, &importer->known_arguments,
                             (struct argument){
                                 .define = arena_copy(arena, name).data,
                                 .value = define + name.size + (define[name.size] == '='),
                             });
        else
            VEC_PUSH(arena, &ordered, arena_printf(arena, "-D%s", define));
    }
    if (ordered.count > 0)
        argument_set_add(&set, arena, &importer->known_arguments,
                         (struct argument){.flags = ordered});
    return set;
}

static const char *shared_output_folder(const struct importer *importer)
{
    const char *first = importer->modules.items[0]->output;
    size_t size = SIZE_MAX; /* with the slash */
    for (size_t i = 0; i < importer->modules.count; i++)
        size = path_shared_folder_size(first, importer->modules.items[i]->output, size);
    return arena_copy(importer->arena, (struct slice){first, size}).data;
}

static bool has_output(const struct written *module)
{
    return stamp_kind(stamp_of_path(module->output)) == FILE_REGULAR;
}

/* A call is recorded before it runs. After a build has been cleaned, nothing tells which failed. */
static void note_missing_outputs(struct importer *importer)
{
    bool has_any = false;
    for (size_t i = 0; i < importer->modules.count; i++)
        has_any |= has_output(importer->modules.items[i]);
    for (size_t i = 0; i < importer->modules.count && has_any; i++) {
        if (!has_output(importer->modules.items[i]))
            note(importer, importer->modules.items[i]->call,
                 "its output is missing; if it failed, or only tested the compiler, remove it");
    }
}

static const char *add_variants(struct importer *importer)
{
    struct arena *arena = importer->arena;
    struct imported *imported = importer->imported;
    const char *folder = shared_output_folder(importer);
    struct table names = {0};
    const char *problem = NULL;
    for (size_t i = 0; i < importer->modules.count && problem == NULL; i++) {
        const struct written *module = importer->modules.items[i];
        const char *name =
            name_of_output(arena, module->output + strlen(folder), module->input->output.product);
        const char *source = respell(importer, module, module->input->source_name);
        const char *fault = name_check(arena, name);
        if (fault != NULL) {
            leave_out(importer, module->call, fault);
            continue;
        }
        if (!table_add(&names, slice_of(name)))
            problem = at_call(importer, module->call,
                              arena_printf(arena, "an earlier output is also named '%s'", name));
        if (module->input->output.product == PRODUCT_HEX)
            note(importer, module->call, "it wrote a list of numbers; --embed takes that place");
        if (module->input->is_debug && !text_equal(source, module->input->source_name))
            note(importer, module->call,
                 "its debug information will have paths from this folder, not from its own");
        if (module->input->may_embed_command)
            note(importer, module->call,
                 "a glslang that puts its command in the module will put another there");
        const struct import_choice variant = {name, arguments_of(importer, module)};
        VEC_PUSH(arena, &imported->variants, variant);
        VEC_PUSH(arena, &imported->sources, source);
    }
    table_close(&names);
    const char *relative =
        path_relative(arena, importer->setup->working_folder, path_normalize(arena, folder));
    imported->output_folder = relative[0] != '\0' ? relative : ".";
    return problem;
}

const char *import_calls(struct imported *imported, struct arena *arena, const struct setup *setup,
                         const char *path, const struct recorded_calls *calls)
{
    *imported = (struct imported){0};
    struct importer importer = {.imported = imported, .arena = arena, .setup = setup, .path = path};
    const char *problem = NULL;
    for (size_t i = 0; i < calls->count && problem == NULL; i++)
        problem = take_call(&importer, &calls->items[i]);
    note_missing_outputs(&importer);
    if (problem == NULL)
        problem = importer.modules.count > 0
                      ? add_variants(&importer)
                      : arena_printf(arena, "shaderd: no call in %s wrote a module", path);
    if (problem == NULL && imported->variants.count == 0)
        problem = arena_printf(arena, "shaderd: every call in %s was left out", path);
    table_close(&importer.by_output);
    table_close(&importer.known_arguments);
    sources_close(&importer.sources);
    return problem;
}
