#include "daemon/queue/helper_toolchains.h"

#include "daemon/queue/layout.h"
#include "daemon/queue/messages.h"
#include "daemon/queue/roster.h"
#include "proto/base/path.h"

#include <stdlib.h>
#include <string.h>

static void identify(struct identity *identity, struct arena *arena, enum toolchain_choice choice,
                     const char *path)
{
    struct toolchain_ref ref = {.choice = choice};
    if (path != NULL) {
        const char *library_path = getenv("LD_LIBRARY_PATH");
        ref.path = path_resolve(arena, file_working_folder(arena), path);
        ref.allows_residence = dialect_rules(dialect_of_program(path))->worker != NULL;
        ref.library_path = library_path != NULL && library_path[0] != '\0' ? library_path : NULL;
    }
    identity_init(identity, &ref, NULL);
}

/*
 * Identifies the first real compiler called `name` in `folders`, a colon-separated list. Skips
 * scripts and shaderd's own wrappers. Returns false if there is no such compiler.
 */
static bool identify_among(struct identity *identity, struct arena *arena,
                           enum toolchain_choice choice, const char *folders, const char *name)
{
    struct slice rest = slice_of(folders != NULL ? folders : "");
    for (struct slice folder; slice_split(&rest, ':', &folder); identity_close(identity)) {
        identify(identity, arena, choice,
                 path_resolve(arena, arena_copy(arena, folder).data, name));
        if (identity->id != NULL)
            return true;
    }
    return false;
}

const char *served_toolchain_init(struct served_toolchain *served, struct arena *arena,
                                  const char *name, const char *helper, size_t slots)
{
    *served = (struct served_toolchain){.claim_cursor = {"0"}};
    struct identity *identity = &served->identity;
    if (strchr(name, '/') != NULL) {
        identify(identity, arena, TOOLCHAIN_NAMED, name);
    } else if (text_equal(name, "builtin")) {
        identify(identity, arena, TOOLCHAIN_BUILTIN, NULL);
    } else if (!text_equal(name, "auto")) {
        if (!identify_among(identity, arena, TOOLCHAIN_NAMED, getenv("PATH"), name))
            return arena_printf(arena, "cannot find the compiler '%s' on PATH", name);
    } else if (!identify_among(identity, arena, TOOLCHAIN_AUTO, getenv("VULKAN_SDK"),
                               "bin/glslc") &&
               !identify_among(identity, arena, TOOLCHAIN_AUTO, getenv("PATH"), "glslc")) {
        identify(identity, arena, TOOLCHAIN_AUTO, NULL);
    }
    if (identity->mode != MODE_RESIDENT &&
        !(identity->has_checked_worker && dialect_rules(identity->dialect)->lists_candidates))
        return arena_printf(arena,
                            "cannot serve %s: a helper needs a libshaderc that compiles from "
                            "memory, such as the toolchain 'builtin', or a slangc or dxc whose "
                            "code is in a library (%s)",
                            identity->name,
                            identity->limitation != NULL ? identity->limitation : "this is none");
    served->stream = arena_printf(arena, QUEUE_JOBS_PREFIX "%s", identity->id);
    served->roster_member = roster_member_encode(
        arena, &(struct roster_member){helper, slots, identity->id,
                                       queue_name_from(arena, path_name(identity->name))});
    return NULL;
}
