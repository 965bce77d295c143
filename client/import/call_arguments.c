#include "client/import/call_arguments.h"

#include "proto/glslc_options.h"

#include <ctype.h>
#include <string.h>

static struct slice define_name(const char *define)
{
    return (struct slice){define, strcspn(define, "=")};
}

/*
 * Returns whether `defines` can be written as a map in any order. Each must define a plain name,
 * and no name may be repeated.
 */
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

/*
 * Adds to `set`, as separate arguments, the glslc options for which only the last occurrence
 * counts. Returns the remaining flags, whose order may matter.
 */
static struct strings add_glslc_options(struct arena *arena, struct table *known,
                                        const struct strings *flags, struct argument_set *set)
{
    struct strings ordered = {0};
    struct options options = {0};
    options_from_flags(&options, arena, flags);
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i].id < OPTION_STANDARD)
            argument_set_add(set, arena, known, (struct argument){.flags = options.items[i].words});
        else
            strings_extend(arena, &ordered, &options.items[i].words);
    }
    return ordered;
}

/*
 * Flags whose order may matter become a single argument, so that they are never split among axes.
 */
struct argument_set call_arguments_of(struct arena *arena, struct table *known,
                                      const struct written *module, const char *here)
{
    const struct parsed_input *input = module->input;
    const struct dialect_rules *rules = dialect_rules(module->compiler->dialect);
    struct argument_set set = {0};
    struct strings ordered = {0};
    if (rules->can_be_libshaderc)
        ordered = add_glslc_options(arena, known, &input->flags, &set);
    else
        strings_extend(arena, &ordered, &input->module_flags);
    for (size_t i = 0; i < input->include_dirs.count; i++)
        VEC_PUSH(arena, &ordered,
                 arena_printf(arena, "-I%s",
                              written_respell(arena, module, here, input->include_dirs.items[i])));

    const struct strings *defines =
        rules->can_be_libshaderc ? &input->defines : &input->module_defines;
    const bool shows_order = input->is_debug && !rules->ignores_define_order;
    const bool is_map = !shows_order && are_independent(defines);
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        const struct slice name = define_name(define);
        if (is_map)
            argument_set_add(&set, arena, known,
                             (struct argument){
                                 .define = arena_copy(arena, name).data,
                                 .value = define + name.size + (define[name.size] == '='),
                             });
        else
            VEC_PUSH(arena, &ordered, arena_printf(arena, "-D%s", define));
    }
    if (ordered.count > 0)
        argument_set_add(&set, arena, known, (struct argument){.flags = ordered});
    return set;
}
