#include "client/variant/dialect_names.h"

#include "client/compilers/compilers.h"

static const char *list_choices(struct arena *arena, const struct strings *names)
{
    struct buf list = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *separator = i + 1 < names->count ? ", " : " or ";
        buf_printf(&list, "%s'%s'", i > 0 ? separator : "", names->items[i]);
    }
    return arena_take(arena, &list).data;
}

static const char *name_as_compiler(const struct dialect_rules *rules)
{
    return rules->manifest_name;
}

static const char *name_as_tool(const struct dialect_rules *rules)
{
    return rules->manifest_name == NULL ? rules->name : NULL;
}

/* Sets `found` and returns null, or returns the valid names as a phrase if `name` is unknown. */
static const char *find(struct arena *arena, const char *(*name_of)(const struct dialect_rules *),
                        const char *name, const struct compiler **found)
{
    struct strings names = {0};
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        const char *own = name_of(dialect_rules(dialect));
        if (own != NULL && text_equal(own, name)) {
            *found = compilers_for_dialect(dialect);
            return NULL;
        }
        if (own != NULL)
            VEC_PUSH(arena, &names, own);
    }
    return list_choices(arena, &names);
}

const char *dialect_names_find_compiler(struct arena *arena, const char *name,
                                        const struct compiler **compiler)
{
    const char *valid = find(arena, name_as_compiler, name, compiler);
    return valid != NULL ? arena_printf(arena, "'compiler' is %s, and not '%s'", valid, name)
                         : NULL;
}

const char *dialect_names_find_tool(struct arena *arena, const char *name,
                                    const struct compiler **tool)
{
    const char *valid = find(arena, name_as_tool, name, tool);
    return valid != NULL ? arena_printf(arena, "'tool' is %s, and not '%s'", valid, name) : NULL;
}

const struct compiler *dialect_names_toolchain_kind(const struct settings *settings)
{
    const enum dialect dialect = dialect_of_program(settings_text(settings, SETTING_TOOLCHAIN));
    return compilers_for_dialect(dialect_rules(dialect)->manifest_name != NULL ? dialect
                                                                               : DIALECT_GLSLC);
}
