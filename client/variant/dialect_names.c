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

const char *dialect_names_find_compiler(struct arena *arena, const char *name,
                                        const struct compiler **compiler)
{
    struct strings names = {0};
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        const char *own = dialect_rules(dialect)->name;
        if (text_equal(own, name)) {
            *compiler = compilers_for_dialect(dialect);
            return NULL;
        }
        VEC_PUSH(arena, &names, own);
    }
    return arena_printf(arena, "'compiler' is %s, and not '%s'", list_choices(arena, &names), name);
}
