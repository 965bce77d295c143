#include "client/exec/arguments.h"

#include "proto/placeholders.h"

struct strings arguments_for_request(struct arena *arena, const struct request *request,
                                     const char *output)
{
    if (dialect_rules(request->dialect)->lists_candidates) {
        const char **paths = ARENA_NEW(arena, const char *, request->outputs.count);
        for (size_t i = 0; i < request->outputs.count; i++)
            paths[i] = i == 0 ? output : request->outputs.items[i].name;
        return placeholders_expand(arena, request, paths);
    }
    struct strings arguments = {0};
    strings_extend(arena, &arguments, &request->flags);
    /*
     * -o comes directly after the flags, because the last flag could otherwise take the source's
     * name as one of its values.
     */
    VEC_PUSH(arena, &arguments, "-o");
    VEC_PUSH(arena, &arguments, output);
    for (size_t i = 0; i < request->defines.count; i++)
        VEC_PUSH(arena, &arguments, arena_printf(arena, "-D%s", request->defines.items[i]));
    for (size_t i = 0; i < request->include_dirs.count; i++) {
        VEC_PUSH(arena, &arguments, arena_printf(arena, "-I%s", request->include_dirs.items[i]));
        if (request->include_dirs.items[i][0] == '\0')
            VEC_PUSH(arena, &arguments, "");
    }
    VEC_PUSH(arena, &arguments, request->source_name);
    return arguments;
}
