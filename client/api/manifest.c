/* The C API's manifests. The library runs `shaderd-client` to read one, exactly as for a build. */
#include "client/api/request.h"
#include "client/api/session.h"
#include "client/variant/listing.h"
#include "proto/base/shell.h"
#include "proto/base/suggest.h"
#include "proto/platform/process.h"
#include "proto/program/programs.h"

#include <stdlib.h>
#include <string.h>

/* Reading a manifest may compile its probes, each of which has the usual time limit. */
enum { READ_TIMEOUT_MS = 10 * 60 * 1000 };

struct shaderd_manifest {
    struct arena arena;
    const char *path;
    struct listing listing;
    struct table by_name; /* of struct listed_variant */
    struct table by_axes; /* of struct strings: the variants' names, by key_of() */
};

/*
 * Rejects options that are settings, because they would affect only the `shaderd-client` that reads
 * the manifest, and not the session's compiles.
 */
static const char *check_options(struct arena *arena, const struct strings *options)
{
    struct settings scratch = {0};
    const char *problem = NULL;
    for (size_t i = 0; i < options->count && problem == NULL; i++) {
        const char *option = options->items[i];
        if (settings_take_flag(&scratch, options, &i))
            problem = arena_printf(arena, "shaderd: '%s' is a setting; pass it to %s", option,
                                   "shaderd_session_set()");
    }
    settings_close(&scratch);
    return problem;
}

/* Passes the settings in the environment and not as arguments, since they may hold passwords. */
static struct process_spec listing_command(struct arena *arena, const struct setup *setup,
                                           const char *path, const struct strings *options)
{
    static const struct slice no_input = {"", 0};
    struct process_spec spec = {.input = &no_input};
    VEC_PUSH(arena, &spec.arguments, programs_find(arena, setup->bin_folder, PROGRAM_CLIENT));
    VEC_PUSH(arena, &spec.arguments, "build");
    VEC_PUSH(arena, &spec.arguments, LISTING_OPTION);
    VEC_PUSH(arena, &spec.arguments, path[0] == '-' ? arena_printf(arena, "./%s", path) : path);
    for (enum setting setting = SETTING_DIR; setting < SETTING_COUNT; setting++) {
        const char *text = settings_text(&setup->settings, setting);
        if (!settings_is_given(&setup->settings, setting) || text == NULL)
            continue;
        VEC_PUSH(arena, &spec.environment,
                 arena_printf(arena, "%s=%s", setting_variable(setting), text));
        /*
         * A toolchain from shaderd_session_set() is also passed as a flag, which makes it an error
         * if the manifest cannot use that toolchain.
         */
        if (setting == SETTING_TOOLCHAIN && setup->settings.values[setting].source == SOURCE_FLAG)
            VEC_PUSH(arena, &spec.arguments,
                     arena_printf(arena, "%s=%s", setting_flag(setting), text));
    }
    strings_extend(arena, &spec.arguments, options);
    return spec;
}

/* Runs `shaderd-client` and decodes its listing. Returns an error message, or null. */
static const char *read_listing(shaderd_manifest *manifest, const struct setup *setup,
                                const struct strings *options)
{
    struct arena *arena = &manifest->arena;
    const struct process_spec spec = listing_command(arena, setup, manifest->path, options);
    const char *program = spec.arguments.items[0];
    struct process_end end;
    const int error = process_run(arena, &spec, READ_TIMEOUT_MS, &end);
    if (error != 0)
        return arena_printf(arena, "shaderd: cannot run %s: %s", program, strerror(error));
    if (listing_decode(&manifest->listing, arena, end.output))
        return NULL;
    if (end.crash != 0)
        return arena_printf(arena, "shaderd: %s died of %s", program,
                            process_describe_crash(arena, end.crash));
    const struct slice said = slice_trim(process_text(arena, end.errors));
    return said.size > 0
               ? arena_copy(arena, said).data
               : arena_printf(arena, "shaderd: %s is not of this library's build", program);
}

/* Returns one key for a shader's id and its axes and labels, whatever the order of those pairs. */
static struct slice key_of(struct arena *arena, const char *id, const struct strings *axes)
{
    struct strings pairs = {0};
    for (size_t i = 0; i + 1 < axes->count; i += 2)
        VEC_PUSH(arena, &pairs,
                 arena_printf(arena, "%zu:%s%s", strlen(axes->items[i]), axes->items[i],
                              axes->items[i + 1]));
    strings_sort_unique(&pairs);
    struct buf key = {0};
    wire_put_text(&key, id);
    wire_put_number(&key, axes->count);
    wire_put_strings(&key, &pairs);
    return arena_take(arena, &key);
}

static void index_variant(shaderd_manifest *manifest, struct listed_variant *variant)
{
    struct arena scratch = {0};
    const struct slice key = key_of(&scratch, variant->id, &variant->axes);
    struct strings *names = table_get(&manifest->by_axes, key);
    if (names == NULL)
        table_put(&manifest->by_axes, key, names = ARENA_NEW(&manifest->arena, struct strings, 1));
    VEC_PUSH(&manifest->arena, names, variant->name);
    table_put(&manifest->by_name, slice_of(variant->name), variant);
    arena_close(&scratch);
}

static struct strings strings_until_null(const char *const *items)
{
    struct strings strings = strings_over(items, 0);
    while (items != NULL && items[strings.count] != NULL)
        strings.count++;
    return strings;
}

shaderd_manifest *shaderd_manifest_open(shaderd_session *session, const char *path,
                                        const char *const *options)
{
    shaderd_manifest *manifest = MEM_NEW(shaderd_manifest);
    struct arena *arena = &manifest->arena;
    manifest->path = arena_text(arena, path);
    const struct strings words = strings_until_null(options);
    const char *problem = check_options(arena, &words);
    if (problem == NULL)
        problem = read_listing(manifest, &session->setup, &words);
    if (problem != NULL)
        manifest->listing = (struct listing){problem, strings_over(&manifest->path, 1), {0}};
    for (size_t i = 0; i < manifest->listing.variants.count; i++)
        index_variant(manifest, &manifest->listing.variants.items[i]);
    return manifest;
}

void shaderd_manifest_close(shaderd_manifest *manifest)
{
    if (manifest == NULL)
        return;
    table_close(&manifest->by_name);
    table_close(&manifest->by_axes);
    arena_close(&manifest->arena);
    free(manifest);
}

const char *shaderd_manifest_error(const shaderd_manifest *manifest)
{
    return manifest->listing.error;
}

const char *shaderd_manifest_input(const shaderd_manifest *manifest, size_t index)
{
    const struct strings *inputs = &manifest->listing.inputs;
    return index < inputs->count ? inputs->items[index] : NULL;
}

const char *shaderd_manifest_variant(const shaderd_manifest *manifest, size_t index)
{
    const struct listing *listing = &manifest->listing;
    return index < listing->variants.count ? listing->variants.items[index].name : NULL;
}

static const char *explain_name(const struct listing *listing, struct arena *arena,
                                const char *name)
{
    struct strings names = {0};
    for (size_t i = 0; i < listing->variants.count; i++)
        VEC_PUSH(arena, &names, listing->variants.items[i].name);
    return arena_printf(arena, "no variant is named '%s'%s", name,
                        suggest_nearest(arena, name, &names));
}

static const char *explain_axes(const struct listing *listing, struct arena *arena, const char *id,
                                const struct strings *axes)
{
    struct strings ids = {0};
    for (size_t i = 0; i < listing->variants.count; i++) {
        const struct listed_variant *variant = &listing->variants.items[i];
        if (text_equal(variant->id, id))
            return arena_printf(
                arena, "the shader '%s' has no variant with the axes and labels [%s]; one has [%s]",
                id, shell_join(arena, axes), shell_join(arena, &variant->axes));
        VEC_PUSH(arena, &ids, variant->id);
    }
    return arena_printf(arena, "no shader has the id '%s'%s", id, suggest_nearest(arena, id, &ids));
}

/*
 * `*name` is a shader's id on entry. Replaces it with the name of the variant that `axes` selects.
 * Returns an error message, or null.
 */
static const char *find_by_axes(const shaderd_manifest *manifest, struct arena *arena,
                                const char **name, const struct strings *axes)
{
    const struct strings *names = table_get(&manifest->by_axes, key_of(arena, *name, axes));
    if (names == NULL)
        return explain_axes(&manifest->listing, arena, *name, axes);
    if (names->count > 1)
        return arena_printf(arena,
                            "both '%s' and '%s' have the id '%s' and these axes; give them ids of "
                            "their own, such as {stem}_{ext}",
                            names->items[0], names->items[1], *name);
    *name = names->items[0];
    return NULL;
}

shaderd_request *shaderd_manifest_request(const shaderd_manifest *manifest, const char *name,
                                          const char *const *axes)
{
    shaderd_request *request = shaderd_request_new_file(manifest->path);
    const struct strings pairs = strings_until_null(axes);
    struct arena scratch = {0};
    const char *problem = manifest->listing.error;
    if (problem == NULL && axes != NULL)
        problem = find_by_axes(manifest, &scratch, &name, &pairs);
    const struct listed_variant *variant = table_get(&manifest->by_name, slice_of(name));
    if (problem == NULL && variant != NULL)
        request->spec = arena_copy(&request->arena, variant->spec);
    else
        request->problem = arena_text(
            &request->arena,
            problem != NULL ? problem : explain_name(&manifest->listing, &scratch, name));
    arena_close(&scratch);
    return request;
}
