#include "client/api/request.h"

#include "client/compilers/compilers.h"
#include "client/variant/dialect_names.h"
#include "proto/base/mem.h"

#include <stdlib.h>

shaderd_request *shaderd_request_new_file(const char *path)
{
    shaderd_request *request = MEM_NEW(shaderd_request);
    request->name = arena_text(&request->arena, path);
    return request;
}

shaderd_request *shaderd_request_new_text(const char *name, const char *text, size_t size)
{
    shaderd_request *request = shaderd_request_new_file(name);
    request->text = arena_copy(&request->arena, (struct slice){text, size});
    return request;
}

void shaderd_request_free(shaderd_request *request)
{
    if (request != NULL)
        arena_close(&request->arena);
    free(request);
}

void shaderd_request_set_compiler(shaderd_request *request, const char *name)
{
    const char *problem = dialect_names_find_compiler(&request->arena, name, &request->compiler);
    if (request->spec.size > 0)
        problem = "the manifest chooses the compiler of its variants";
    if (request->problem == NULL)
        request->problem = problem;
}

void shaderd_request_add_flag(shaderd_request *request, const char *flag)
{
    VEC_PUSH(&request->arena, &request->flags, arena_text(&request->arena, flag));
}

void shaderd_request_define(shaderd_request *request, const char *name, const char *value)
{
    VEC_PUSH(&request->arena, &request->flags,
             arena_printf(&request->arena, "-D%s%s%s", name, value != NULL ? "=" : "",
                          value != NULL ? value : ""));
}

void shaderd_request_add_header(shaderd_request *request, const char *path, const char *text,
                                size_t size)
{
    struct arena *arena = &request->arena;
    VEC_PUSH(
        arena, &request->headers,
        (struct header){arena_text(arena, path), arena_copy(arena, (struct slice){text, size})});
}

shaderd_request request_copy(struct arena *arena, const shaderd_request *request)
{
    shaderd_request copy = {.name = arena_text(arena, request->name),
                            .compiler = request->compiler,
                            .spec = arena_copy(arena, request->spec)};
    if (request->problem != NULL)
        copy.problem = arena_text(arena, request->problem);
    if (request->text.data != NULL)
        copy.text = arena_copy(arena, request->text);
    for (size_t i = 0; i < request->flags.count; i++)
        VEC_PUSH(arena, &copy.flags, arena_text(arena, request->flags.items[i]));
    for (size_t i = 0; i < request->headers.count; i++) {
        const struct header *header = &request->headers.items[i];
        VEC_PUSH(arena, &copy.headers,
                 (struct header){arena_text(arena, header->path), arena_copy(arena, header->text)});
    }
    return copy;
}

/* Adds the request's flags to the spec. Returns an error message for an invalid flag, or null. */
static const char *add_flags(const shaderd_request *request, struct variant_task *variant)
{
    struct variant_spec *spec = &variant->spec;
    const size_t define_count = spec->flags.defines.count;
    const char *problem =
        compile_flags_override(&spec->flags, &variant->arena, variant->sources, &request->flags);
    for (size_t i = define_count; i < spec->flags.defines.count && spec->typed_defines.count > 0;
         i++)
        VEC_PUSH(&variant->arena, &spec->typed_defines, spec->flags.defines.items[i]);
    return problem;
}

/*
 * A request that names no compiler uses the same kind as the toolchain setting, with one exception.
 * A toolchain from the environment or the config file may be meant for another project, so the
 * request goes to glslc if its flags are valid for glslc and are not all -D or -I. In that case,
 * `*note` is set to a message that says so.
 */
static const struct compiler *choose_compiler(const shaderd_request *request,
                                              struct variant_task *variant, const char **note)
{
    if (request->compiler != NULL)
        return request->compiler;
    const struct setting_value *toolchain =
        &variant->setups->base->settings.values[SETTING_TOOLCHAIN];
    const struct compiler *glslc = compilers_for_dialect(DIALECT_GLSLC);
    const struct compiler *own = dialect_names_toolchain_kind(&variant->setups->base->settings);
    if (own == glslc || toolchain->source == SOURCE_FLAG)
        return own;
    struct compile_flags flags = {.compiler = glslc};
    if (compile_flags_parse(&flags, &variant->arena, variant->sources, &request->flags) != NULL ||
        flags.others.count == 0)
        return own;
    *note = arena_printf(&variant->arena,
                         "shaderd: glslc is used in place of the toolchain '%s', because the flags "
                         "are glslc's; shaderd_request_set_compiler() chooses",
                         toolchain->text);
    return glslc;
}

static void add_texts(const shaderd_request *request, struct variant_task *variant)
{
    struct sources *sources = compile_flags_sources(&variant->spec.flags, variant->sources);
    for (size_t i = 0; i < request->headers.count; i++)
        sources_overlay(sources, request->headers.items[i].path,
                        sources_add(sources, request->headers.items[i].text));
    if (request->text.data != NULL)
        variant->text = sources_add(sources, request->text);
}

const char *request_start(const shaderd_request *request, struct variant_task *variant)
{
    variant->sources->strips_bom = true;
    const char *note = NULL;
    if (request->spec.size > 0)
        variant->spec =
            variant_spec_decode(&(struct wire_reader){.rest = request->spec}, &variant->arena);
    else
        variant->spec = (struct variant_spec){
            .source = request->name,
            .flags = {.compiler = choose_compiler(request, variant, &note)},
            .validates = settings_is_on(&variant->setups->base->settings, SETTING_VALIDATE),
        };
    add_texts(request, variant);
    const char *problem = request->problem != NULL ? request->problem : add_flags(request, variant);
    if (problem != NULL)
        variant_task_refuse(variant, problem);
    else
        variant_task_start(variant);
    return note;
}
