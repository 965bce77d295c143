#include "client/sets/manifest_outputs.h"

#include "client/sets/embed/embed_files.h"
#include "client/sets/embed/embed_symbols.h"
#include "client/sets/outputs/file_names.h"
#include "proto/base/path.h"

#include <string.h>

static const char *check_file_names(const struct manifest_outputs *outputs)
{
    struct arena *arena = &outputs->build->arena;
    const struct variants *variants = &outputs->plan->variants;
    const struct strings embedded = embed_file_names(&outputs->build->options->embed, arena);
    struct file_names names = {0};
    const char *error = NULL;
    for (size_t i = 0; i < embedded.count; i++)
        file_names_add(&names, arena, embedded.items[i]);
    for (size_t i = 0; i < variants->count && error == NULL; i++) {
        const struct variant *variant = &variants->items[i];
        error = file_names_add(&names, arena, variant->file_name);
        for (size_t j = 0; j < variant->step_files.count && error == NULL; j++)
            error = file_names_add(&names, arena, variant->step_files.items[j]);
        if (error != NULL)
            error = place_describe(&variant->shader->place, arena, error);
    }
    file_names_close(&names);
    return error;
}

static void note_replaced_text(struct manifest_outputs *outputs, const char *name)
{
    struct arena scratch = {0};
    const char *path = path_resolve(&scratch, outputs->build->options->output_folder, name);
    const char *real_path = file_real_path(&scratch, path);
    if (real_path != NULL)
        table_add(&outputs->replaced_texts, slice_of(real_path));
    arena_close(&scratch);
}

static void check_input(struct manifest_outputs *outputs, const char *path)
{
    if (outputs->replaced_texts.count == 0 || outputs->input_error != NULL ||
        !table_add(&outputs->checked_inputs, slice_of(path)))
        return;
    struct arena *arena = &outputs->build->arena;
    const char *real_path = file_real_path(arena, path);
    if (real_path != NULL && table_get(&outputs->replaced_texts, slice_of(real_path)) != NULL)
        outputs->input_error =
            arena_printf(arena, "shaderd: an output would replace %s, which the build reads; %s",
                         path, "give the output another name, or choose another output folder");
}

static void check_inputs(struct manifest_outputs *outputs, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        check_input(outputs, paths->items[i]);
}

/*
 * Checks that no output would overwrite an input. A step, a target other than SPIR-V, or --embed
 * can write a file such as blur.glsl or common.h, which may also be a source. Headers are known
 * only after a compile, so manifest_outputs_add_inputs() checks those.
 */
static const char *check_sources_are_kept(struct manifest_outputs *outputs)
{
    const struct variants *variants = &outputs->plan->variants;
    const struct strings embedded =
        embed_file_names(&outputs->build->options->embed, &outputs->build->arena);
    for (size_t i = 0; i < embedded.count; i++)
        note_replaced_text(outputs, embedded.items[i]);
    for (size_t i = 0; i < variants->count; i++) {
        const struct variant *variant = &variants->items[i];
        if (!variant->is_spirv)
            note_replaced_text(outputs, variant->file_name);
        for (size_t j = 0; j < variant->step_files.count; j++)
            note_replaced_text(outputs, variant->step_files.items[j]);
    }
    check_inputs(outputs, &outputs->plan->manifest.inputs);
    check_inputs(outputs, &outputs->plan->features.probe_files);
    for (size_t i = 0; i < variants->count; i++)
        check_input(outputs, variants->items[i].source);
    return outputs->input_error;
}

/*
 * Returns the id under which a step's file is looked up by axes: the shader's id plus whatever
 * follows the variant's name in the file's name. For example, blur_fast.metal gets "blur.metal".
 */
static const char *step_file_id(struct arena *arena, const struct variant *variant,
                                const char *name)
{
    const char *ending = text_after(name, variant->name);
    return ending != NULL ? arena_printf(arena, "%s%s", variant->id, ending)
                          : arena_printf(arena, "%s.%s", variant->id, path_extension(name));
}

static void add_embedded_files(struct embed *embed, const struct variant *variant)
{
    struct embed_item item = {
        .name = variant->name,
        .suffix = path_extension(variant->file_name),
        .is_spirv = variant->is_spirv,
        .place = variant->shader->place,
        .variant = variant,
        .id = variant->id,
    };
    embed_add_file(embed, item);
    item.suffix = NULL;
    item.is_spirv = false;
    for (size_t i = 0; i < variant->step_files.count; i++) {
        item.name = variant->step_files.items[i];
        item.id = step_file_id(&embed->arena, variant, item.name);
        embed_add_file(embed, item);
    }
}

static const char *name_embedded_files(struct manifest_outputs *outputs)
{
    struct build *build = outputs->build;
    struct embed *embed = &outputs->embed;
    const struct plan *plan = outputs->plan;
    embed_init(embed, &build->options->embed, build->route->setup);
    outputs->first_embedded = ARENA_NEW(&embed->arena, size_t, plan->variants.count);
    for (size_t i = 0; i < plan->variants.count; i++) {
        outputs->first_embedded[i] = embed->files.count;
        add_embedded_files(embed, &plan->variants.items[i]);
    }
    for (size_t i = 0; i < plan->manifest.features.count; i++)
        embed_add_feature(embed, &plan->manifest.features.items[i], !plan->resolver.is_missing[i]);
    const char *error = embed_symbols_settle(embed);
    return error != NULL ? arena_text(&build->arena, error) : NULL;
}

static const char *plan_and_check(struct manifest_outputs *outputs, struct plan *plan)
{
    const char *error = plan_make(plan, outputs->build);
    if (error == NULL)
        error = check_file_names(outputs);
    if (error == NULL && !outputs->build->options->lists)
        error = check_sources_are_kept(outputs);
    if (error == NULL && outputs->build->options->embed.name != NULL)
        error = name_embedded_files(outputs);
    return error;
}

static bool has_output_folder(const struct build_options *options)
{
    return stamp_kind(stamp_of_path(options->output_folder)) == FILE_FOLDER;
}

const char *manifest_outputs_open(struct manifest_outputs *outputs, struct build *build,
                                  struct plan *plan)
{
    const struct build_options *options = build->options;
    *outputs = (struct manifest_outputs){.build = build, .plan = plan};
    if (options->lists)
        return plan_and_check(outputs, plan);
    if (has_output_folder(options)) {
        output_folder_open(&outputs->folder, options->output_folder, options->input);
        return plan_and_check(outputs, plan);
    }
    /*
     * The folder does not exist yet. An invalid manifest must not create it, so plan first and lock
     * afterwards. If another build has used the folder meanwhile and a source has changed, plan
     * again.
     */
    const char *error = plan_and_check(outputs, plan);
    if (error != NULL)
        return error;
    const bool has_appeared = has_output_folder(options);
    output_folder_open(&outputs->folder, options->output_folder, options->input);
    if (!(has_appeared || outputs->folder.has_waited) || sources_are_current(&build->sources))
        return NULL;
    sources_close(&build->sources);
    embed_close(&outputs->embed);
    return plan_and_check(outputs, plan);
}

void manifest_outputs_close(struct manifest_outputs *outputs)
{
    output_folder_close(&outputs->folder);
    /*
     * Backdate the output folders, which the depfile lists and this build has just changed. Since
     * 1.12, Ninja runs a command again if a prerequisite changed while the command ran.
     */
    for (size_t i = 0; i < outputs->listed_folders.count && outputs->is_committed; i++)
        file_set_time(outputs->listed_folders.items[i], 1);
    embed_close(&outputs->embed);
    depfile_close(&outputs->depfile);
    table_close(&outputs->replaced_texts);
    table_close(&outputs->checked_inputs);
}

bool manifest_outputs_add_module(struct manifest_outputs *outputs, size_t index,
                                 struct slice module, struct slice unstripped)
{
    if (outputs->build->options->embed.name != NULL)
        embed_set_bytes(&outputs->embed, outputs->first_embedded[index], module, unstripped);
    return output_folder_add_recorded(&outputs->folder,
                                      outputs->plan->variants.items[index].file_name, module);
}

bool manifest_outputs_add_step_file(struct manifest_outputs *outputs, size_t variant_index,
                                    size_t file_index, struct slice bytes)
{
    const struct variant *variant = &outputs->plan->variants.items[variant_index];
    if (outputs->build->options->embed.name != NULL)
        embed_set_bytes(&outputs->embed, outputs->first_embedded[variant_index] + 1 + file_index,
                        bytes, bytes);
    return output_folder_add_recorded(&outputs->folder, variant->step_files.items[file_index],
                                      bytes);
}

static void add_all(struct depfile *depfile, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        depfile_add(depfile, paths->items[i]);
}

void manifest_outputs_add_inputs(struct manifest_outputs *outputs, struct task *task,
                                 const struct compile_flags *flags)
{
    const bool has_depfile = outputs->build->options->depfile != NULL;
    if (!has_depfile && outputs->replaced_texts.count == 0)
        return;
    const struct strings headers = task_headers(task);
    check_inputs(outputs, &headers);
    check_inputs(outputs, &flags->files);
    if (!has_depfile)
        return;
    add_all(&outputs->depfile, &headers);
    add_all(&outputs->depfile, &flags->files);
    depfile_add(&outputs->depfile, task->request.source_name);
}

static void add_targets(struct manifest_outputs *outputs)
{
    const struct build_options *options = outputs->build->options;
    const struct plan *plan = outputs->plan;
    struct depfile *depfile = &outputs->depfile;
    struct arena *arena = &depfile->arena;
    if (options->depfile_target != NULL) {
        depfile_add_target(depfile, options->depfile_target);
    } else if (options->embed.name != NULL) {
        const char *stem = path_resolve(arena, options->output_folder, options->embed.name);
        depfile_add_target(depfile, arena_printf(arena, "%s.c", stem));
        depfile_add_target(depfile, arena_printf(arena, "%s.h", stem));
    } else {
        for (size_t i = 0; i < plan->selected.count; i++)
            depfile_add_target(
                depfile,
                plan_module_path(options, arena, &plan->variants.items[plan->selected.items[i]]));
    }
    if (depfile->targets.count == 0)
        depfile_add_target(depfile, options->output_folder);
}

/*
 * Lists the output folders as prerequisites, so that deleting an output, which changes its folder's
 * time, causes a rebuild. shaderd_add_shaders() keeps nothing else in those folders.
 */
static void add_output_folders(struct manifest_outputs *outputs)
{
    const struct build_options *options = outputs->build->options;
    const struct variants *variants = &outputs->plan->variants;
    struct arena *arena = &outputs->depfile.arena;
    VEC_PUSH(arena, &outputs->listed_folders, options->output_folder);
    for (size_t i = 0; i < variants->count; i++)
        VEC_PUSH(arena, &outputs->listed_folders,
                 path_folder(arena, plan_module_path(options, arena, &variants->items[i])));
    strings_sort_unique(&outputs->listed_folders);
    add_all(&outputs->depfile, &outputs->listed_folders);
}

static const char *write_depfile(struct manifest_outputs *outputs)
{
    struct build *build = outputs->build;
    add_targets(outputs);
    add_all(&outputs->depfile, &outputs->plan->manifest.inputs);
    add_all(&outputs->depfile, &outputs->plan->features.probe_files);
    outputs->depfile.is_for_cmake = build->options->is_for_cmake;
    outputs->depfile.is_for_msbuild = build->options->is_for_msbuild;
    outputs->depfile.base_folder = build->options->cmake_binary_folder;
    if (outputs->depfile.is_for_cmake && !outputs->depfile.is_for_msbuild)
        add_output_folders(outputs);
    for (size_t i = 0; i < DIALECT_COUNT; i++) {
        const struct setup *setup = &build->setups->by_dialect[i].setup;
        if (setup->compiler != NULL)
            depfile_add_toolchain(&outputs->depfile, setup);
    }
    const int error = depfile_write(&outputs->depfile, build->options->depfile);
    return error != 0 ? arena_printf(&build->arena, "shaderd: cannot write %s: %s",
                                     build->options->depfile, strerror(error))
                      : NULL;
}

/*
 * The embedded set must be complete, so read the files that --only left out from the output folder,
 * where an earlier build wrote them.
 */
static const char *embed_earlier_files(struct manifest_outputs *outputs)
{
    struct build *build = outputs->build;
    struct embed *embed = &outputs->embed;
    for (size_t i = 0; i < embed->files.count; i++) {
        const struct embed_item *item = &embed->files.items[i].item;
        if (embed->files.items[i].has_bytes)
            continue;
        const char *name = item->suffix != NULL ? item->variant->file_name : item->name;
        const char *path = path_resolve(&build->arena, build->options->output_folder, name);
        const char *error = embed_read_file(embed, i, path, PRODUCT_MODULE, build->options->strips);
        if (error != NULL)
            return arena_printf(&build->arena, "%s; build once without --only", error);
    }
    return NULL;
}

const char *manifest_outputs_commit(struct manifest_outputs *outputs)
{
    const struct build_options *options = outputs->build->options;
    if (outputs->input_error != NULL)
        return outputs->input_error;
    const char *error = embed_earlier_files(outputs);
    if (error == NULL && interfaces_finish(&outputs->embed.interfaces) != NULL)
        error = arena_text(&outputs->build->arena, outputs->embed.interfaces.error);
    if (error == NULL && options->depfile != NULL)
        error = write_depfile(outputs);
    if (error != NULL)
        return error;
    if (options->embed.name != NULL)
        embed_write(&outputs->embed, &outputs->folder);
    outputs->folder.is_partial = options->only.count > 0;
    output_folder_commit(&outputs->folder);
    outputs->is_committed = outputs->folder.error == NULL;
    json_put_count(outputs->build->report, "written", outputs->folder.written);
    json_put_count(outputs->build->report, "removed", outputs->folder.removed);
    return NULL;
}
