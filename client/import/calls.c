#include "client/import/calls.h"

#include "client/import/call_arguments.h"
#include "client/import/generated.h"
#include "client/sets/manifest/names.h"
#include "client/variant/dialect_names.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <string.h>

struct writer {
    const struct written *module;
    struct argument_set arguments;
};

/* The different calls that wrote the same output file, in their order. */
struct writers {
    VEC_FIELDS(struct writer);
};

struct outputs {
    VEC_FIELDS(struct writers *);
};

struct importer {
    struct imported *imported;
    struct arena *arena;
    const struct setup *setup;
    const char *path;
    struct sources sources;
    struct written_modules modules;
    struct table known_arguments; /* of struct argument */
    struct table names;           /* the names that variants have, or will have */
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

/* Returns why the input gave no module that a manifest could give, or null if it gave one. */
static const char *reason_to_skip(struct arena *arena, const struct written *module)
{
    const struct parsed_input *input = module->input;
    if (!product_holds_module(input->outputs.count > 0 ? input->output.product : input->product) &&
        input->extension == NULL)
        return "it makes no module";
    if (text_equal(input->output.path, "-") ||
        stamp_kind(stamp_of_path(module->output)) == FILE_SPECIAL)
        return "it writes no file";
    if (input->is_stdin || stamp_kind(stamp_of_path(module->source)) != FILE_REGULAR)
        return arena_printf(arena, "its source %s is not a file", input->source_name);
    return NULL;
}

/* Notes that the call is left out of the manifest, and marks the import as incomplete. */
static void leave_out(struct importer *importer, const struct recorded_call *call,
                      const char *reason)
{
    note(importer, call, arena_printf(importer->arena, "left out: %s", reason));
    importer->imported->is_incomplete = true;
}

/*
 * Returns whether a command that was not wholly understood may write a module. Without -o, a
 * compiler names the file itself.
 */
static bool may_write_module(const struct recorded_call *call, const struct parsed_command *parsed)
{
    return (strings_contain(&call->arguments, "-o") || strings_contain(&call->arguments, "-Fo") ||
            parsed->inputs.count > 0) &&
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

/*
 * Returns the compiler for calls that name none. Only --toolchain can change it, because a
 * toolchain in the environment or the config file may be meant for another project.
 */
static const struct compiler *default_compiler(const struct setup *setup)
{
    return setup->settings.values[SETTING_TOOLCHAIN].source == SOURCE_FLAG
               ? dialect_names_toolchain_kind(&setup->settings)
               : setup->compiler;
}

static void take_call(struct importer *importer, const struct recorded_call *call)
{
    struct arena *arena = importer->arena;
    struct imported *imported = importer->imported;
    const struct compiler *compiler =
        call->compiler != NULL ? call->compiler : default_compiler(importer->setup);
    const char *folder = call->folder != NULL ? call->folder : importer->setup->working_folder;
    const struct dialect_rules *rules = dialect_rules(compiler->dialect);
    if (rules->manifest_name == NULL) {
        leave_out(importer, call,
                  arena_printf(arena, "add this call of %s to its shader, as a step of 'then'",
                               rules->name));
        return;
    }
    const struct parsed_command *parsed =
        compiler->parse(arena, &importer->sources, folder, &call->arguments);
    if (parsed->why_not_plain != NULL) {
        note(importer, call, arena_printf(arena, "left out: %s", parsed->why_not_plain));
        imported->is_incomplete |= may_write_module(call, parsed);
        return;
    }
    for (size_t i = 0; i < parsed->inputs.count; i++) {
        const struct parsed_input *input = &parsed->inputs.items[i];
        const struct written module = {
            .call = call,
            .compiler = compiler,
            .input = input,
            .folder = folder,
            .source = written_absolute_path(arena, folder, input->source_name),
            .output = written_absolute_path(arena, folder, input->output.path),
        };
        const char *reason = reason_to_skip(arena, &module);
        if (reason != NULL)
            note(importer, call, arena_printf(arena, "left out: %s", reason));
        else if (input->orders_defines)
            leave_out(importer, call, "a manifest cannot keep the order of -D, -U and -P");
        else if (has_line_break(&call->arguments))
            leave_out(importer, call, "a manifest cannot hold an argument of several lines");
        else
            VEC_PUSH(arena, &importer->modules, module);
    }
}

/*
 * Groups the calls by their output. Of several equal calls, as in a build that was recorded twice,
 * only the last is kept.
 */
static struct outputs group_by_output(struct importer *importer)
{
    struct arena *arena = importer->arena;
    struct outputs outputs = {0};
    struct table by_output = {0}; /* of struct writers */
    /* Maps each (output, source, compiler, arguments) to its last struct writer. */
    struct table last_of_kind = {0};
    struct writer *all = ARENA_NEW(arena, struct writer, importer->modules.count);
    struct slice *keys = ARENA_NEW(arena, struct slice, importer->modules.count);
    for (size_t i = 0; i < importer->modules.count; i++) {
        const struct written *module = &importer->modules.items[i];
        all[i] =
            (struct writer){module, call_arguments_of(arena, &importer->known_arguments, module,
                                                      importer->setup->working_folder)};
        struct buf key = {0};
        wire_put_text(&key, module->output);
        wire_put_text(&key, module->source);
        wire_put_number(&key, module->compiler->dialect);
        argument_set_put_key(&key, &all[i].arguments);
        keys[i] = arena_take(arena, &key);
        table_put(&last_of_kind, keys[i], &all[i]);
    }
    for (size_t i = 0; i < importer->modules.count; i++) {
        const struct slice output = slice_of(all[i].module->output);
        struct writers *writers = table_get(&by_output, output);
        if (writers == NULL) {
            table_put(&by_output, output, writers = ARENA_NEW(arena, struct writers, 1));
            VEC_PUSH(arena, &outputs, writers);
        }
        if (table_get(&last_of_kind, keys[i]) == &all[i])
            VEC_PUSH(arena, writers, all[i]);
    }
    table_close(&last_of_kind);
    table_close(&by_output);
    return outputs;
}

static const struct written *last_writer(const struct writers *writers)
{
    return writers->items[writers->count - 1].module;
}

static const char *shared_output_folder(const struct importer *importer)
{
    const char *first = importer->modules.items[0].output;
    size_t size = SIZE_MAX; /* with the slash */
    for (size_t i = 0; i < importer->modules.count; i++)
        size = path_shared_folder_size(first, importer->modules.items[i].output, size);
    return arena_copy(importer->arena, (struct slice){first, size}).data;
}

static bool has_output(const struct written *module)
{
    return stamp_kind(stamp_of_path(module->output)) == FILE_REGULAR;
}

/*
 * Notes each call whose output is missing. A call is recorded before it runs, so it may have
 * failed. If all outputs are missing, the build was cleaned, and nothing shows which calls failed.
 */
static void note_missing_outputs(struct importer *importer, const struct outputs *outputs)
{
    bool has_any = false;
    for (size_t i = 0; i < outputs->count; i++)
        has_any |= has_output(last_writer(outputs->items[i]));
    for (size_t i = 0; i < outputs->count && has_any; i++) {
        const struct written *module = last_writer(outputs->items[i]);
        if (!has_output(module) && outputs->items[i]->count == 1)
            note(importer, module->call,
                 "its output is missing; if it failed, or only tested the compiler, remove it");
    }
}

static void note_generated_sources(struct importer *importer, const char *output_folder)
{
    struct arena *arena = importer->arena;
    const struct generated_sources generated =
        generated_find(arena, &importer->sources, &importer->modules,
                       importer->setup->working_folder, output_folder);
    if (generated.count == 0)
        return;
    const char *others =
        generated.count > 1 ? arena_printf(arena, " (as do %zu more)", generated.count - 1) : "";
    note(importer, generated.first->call,
         arena_printf(arena,
                      "its source %s seems to be generated%s: %s. A manifest runs no generator, so "
                      "run that before each build, or the sources will go stale",
                      generated.first->input->source_name, others, generated.evidence));
}

static void add_variant(struct importer *importer, const struct writer *writer, const char *name)
{
    struct arena *arena = importer->arena;
    const struct written *module = writer->module;
    const char *fault = name_check(arena, name);
    if (fault != NULL) {
        leave_out(importer, module->call, fault);
        return;
    }
    const char *source =
        written_respell(arena, module, importer->setup->working_folder, module->input->source_name);
    if (module->input->output.product == PRODUCT_HEX)
        note(importer, module->call, "it wrote a list of numbers; --embed takes that place");
    for (size_t i = 0; i < module->input->more_outputs.count; i++)
        note(importer, module->call,
             arena_printf(arena, "it also wrote %s, which the manifest will not",
                          module->input->more_outputs.items[i].path));
    if (module->input->is_debug && !text_equal(source, module->input->source_name))
        note(importer, module->call,
             "its debug information will have paths from this folder, not from its own");
    if (module->input->may_embed_command)
        note(importer, module->call,
             arena_printf(arena, "a %s that puts its command in the module will put another there",
                          dialect_rules(module->compiler->dialect)->name));
    VEC_PUSH(arena, &importer->imported->variants, (struct import_choice){name, writer->arguments});
    VEC_PUSH(
        arena, &importer->imported->origins,
        (struct variant_origin){source, dialect_rules(module->compiler->dialect)->manifest_name});
}

/*
 * Returns whether the calls seem to have rebuilt one module: they have the same source, and the
 * output still exists. Otherwise the output was probably a temporary file, used for many modules.
 */
static bool is_rewritten(const struct writers *writers)
{
    const struct written *last = last_writer(writers);
    bool has_one_source = true;
    for (size_t i = 0; i < writers->count; i++)
        has_one_source &= text_equal(writers->items[i].module->source, last->source);
    return has_one_source && has_output(last);
}

static void add_earlier_writers(struct importer *importer, const struct writers *writers,
                                const char *name)
{
    struct arena *arena = importer->arena;
    const struct written *first = writers->items[0].module;
    const char *fact = arena_printf(arena, "%zu different calls wrote %s", writers->count,
                                    first->input->output.path);
    if (is_rewritten(writers)) {
        note(importer, first->call,
             arena_printf(arena,
                          "%s, and only that of line %zu is kept. If the file is temporary, delete "
                          "it and import again to keep them all",
                          fact, last_writer(writers)->call->line));
        return;
    }
    note(importer, first->call,
         arena_printf(arena, "%s. The last is named '%s', and the others have a number after that",
                      fact, name));
    for (size_t i = 0, number = 0; i + 1 < writers->count; i++) {
        const char *own = name;
        while (!table_add(&importer->names, slice_of(own)))
            own = arena_printf(arena, "%s_%zu", name, ++number);
        add_variant(importer, &writers->items[i], own);
    }
}

/* `build` appends the target's extension to a variant's name, so the name must not include it. */
static const char *name_of(struct arena *arena, const struct written *module, const char *path)
{
    const char *extension = path_extension(path_name(path));
    if (module->input->extension != NULL && text_equal(extension, module->input->extension))
        return arena_copy(arena, (struct slice){path, (size_t)(extension - 1 - path)}).data;
    return name_of_output(arena, path, module->input->output.product);
}

static const char *add_variants(struct importer *importer)
{
    struct arena *arena = importer->arena;
    const char *folder = shared_output_folder(importer);
    const struct outputs outputs = group_by_output(importer);
    note_missing_outputs(importer, &outputs);
    note_generated_sources(importer, folder);
    struct strings names = {0};
    for (size_t i = 0; i < outputs.count; i++) {
        const struct written *module = last_writer(outputs.items[i]);
        const char *name = name_of(arena, module, module->output + strlen(folder));
        if (!table_add(&importer->names, slice_of(name)))
            return at_call(importer, module->call,
                           arena_printf(arena, "an earlier output is also named '%s'", name));
        VEC_PUSH(arena, &names, name);
    }
    for (size_t i = 0; i < outputs.count; i++) {
        const struct writers *writers = outputs.items[i];
        if (writers->count > 1)
            add_earlier_writers(importer, writers, names.items[i]);
        add_variant(importer, &writers->items[writers->count - 1], names.items[i]);
    }
    const char *relative =
        path_relative(arena, importer->setup->working_folder, path_normalize(arena, folder));
    importer->imported->output_folder = relative[0] != '\0' ? relative : ".";
    return NULL;
}

const char *import_calls(struct imported *imported, struct arena *arena, const struct setup *setup,
                         const char *path, const struct recorded_calls *calls)
{
    *imported = (struct imported){0};
    struct importer importer = {.imported = imported, .arena = arena, .setup = setup, .path = path};
    for (size_t i = 0; i < calls->count; i++)
        take_call(&importer, &calls->items[i]);
    const char *problem = importer.modules.count > 0
                              ? add_variants(&importer)
                              : arena_printf(arena, "shaderd: no call in %s wrote a module", path);
    if (problem == NULL && imported->variants.count == 0)
        problem = arena_printf(arena, "shaderd: every call in %s was left out", path);
    table_close(&importer.names);
    table_close(&importer.known_arguments);
    sources_close(&importer.sources);
    return problem;
}
