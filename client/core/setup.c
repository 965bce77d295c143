#include "client/core/setup.h"

#include "build_config.h"
#include "proto/base/file.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void setup_init(struct setup *setup)
{
    *setup = (struct setup){0};
    settings_init(&setup->settings);
}

void setup_close(struct setup *setup)
{
    settings_close(&setup->settings);
}

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value != NULL ? value : fallback;
}

static const char *caller_mark(struct arena *arena, struct stamp stamp)
{
    return arena_printf(arena, "[%" PRIu64 ":%" PRIu64 "]", stamp.id.device, stamp.id.inode);
}

/* A link to one of our programs, a copy of this one, or a script that has led here. */
static bool leads_to_shaderd(struct arena *arena, const char *path, struct stamp stamp)
{
    const char *callers = getenv(CALLERS_VARIABLE);
    if (callers != NULL && strstr(callers, caller_mark(arena, stamp)) != NULL)
        return true;
    char target[PATH_MAX];
    const bool is_link = readlink(path, target, sizeof target) > 0;
    const char *real = is_link ? file_real_path(arena, path) : path;
    const char *name = path_name(real != NULL ? real : path);
    if (text_equal(name, "shaderd-glslc") || text_equal(name, "shaderd-glslang") ||
        text_equal(name, "shaderd-client"))
        return true;
    const struct file_id self = stamp_of_path("/proc/self/exe").id;
    return stamp.mode != 0 && slice_equal(SLICE_OVER(self), SLICE_OVER(stamp.id));
}

const char *setup_find_on_path(struct setup *setup, const char *name)
{
    struct arena *arena = &setup->settings.arena;
    struct slice rest = slice_of(variable_or("PATH", "/usr/bin:/bin"));
    for (struct slice folder; slice_split(&rest, ':', &folder);) {
        const char *path = path_resolve(arena, arena_copy(arena, folder).data, name);
        const struct stamp stamp = stamp_of_path(path);
        if (stamp_kind(stamp) == FILE_REGULAR && access(path, X_OK) == 0 &&
            !leads_to_shaderd(arena, path, stamp))
            return path;
    }
    return NULL;
}

enum dialect setup_dialect_of(const char *name)
{
    return strstr(path_name(name), "glslang") != NULL ? DIALECT_GLSLANG : DIALECT_GLSLC;
}

/* The daemon has another working folder, so every entry is made absolute. */
static const char *library_path(struct arena *arena, const char *working_folder)
{
    const char *value = variable_or("LD_LIBRARY_PATH", "");
    if (value[0] == '\0')
        return NULL;
    struct buf joined = {0};
    struct slice rest = slice_of(arena_printf(arena, "%s:", value));
    for (struct slice entry; slice_split(&rest, ':', &entry);) {
        const char *folder = arena_copy(arena, entry).data;
        buf_printf(&joined, "%s%s", joined.size > 0 ? ":" : "",
                   folder[0] == '$' ? folder : path_resolve(arena, working_folder, folder));
    }
    return arena_take(arena, &joined).data;
}

static void use(struct setup *setup, enum toolchain_choice choice, const char *path)
{
    struct arena *arena = &setup->settings.arena;
    setup->toolchain = (struct toolchain_ref){.choice = choice};
    if (path == NULL)
        return;
    setup->toolchain.path = path_resolve(arena, setup->working_folder, path);
    setup->toolchain.library_path = library_path(arena, setup->working_folder);
    setup->toolchain.stamp = stamp_digest(stamp_of_path(path));
    setup->program = toolchain_ref_is_library(&setup->toolchain) ? NULL : setup->toolchain.path;
}

static const char *use_default(struct setup *setup)
{
    if (setup->dialect == DIALECT_GLSLC) {
        use(setup, TOOLCHAIN_AUTO, setup_find_on_path(setup, "glslc"));
        return NULL;
    }
    const char *path = setup_find_on_path(setup, "glslang");
    if (path == NULL)
        path = setup_find_on_path(setup, "glslangValidator");
    use(setup, TOOLCHAIN_NAMED, path);
    return path != NULL ? NULL : "there is no glslang or glslangValidator on PATH";
}

static const char *use_named(struct setup *setup, const char *name)
{
    struct arena *arena = &setup->settings.arena;
    const char *path = strchr(name, '/') != NULL ? name : setup_find_on_path(setup, name);
    if (path == NULL)
        return arena_printf(arena, "cannot find the compiler '%s' on PATH", name);
    if (path == name && leads_to_shaderd(arena, path, stamp_of_path(path)))
        return use_default(setup);
    use(setup, TOOLCHAIN_NAMED, path);
    return NULL;
}

const char *setup_choose(struct setup *setup, enum dialect dialect, const char *name)
{
    struct settings *settings = &setup->settings;
    struct arena *arena = &settings->arena;
    if (settings->error != NULL)
        return settings->error;
    setup->dialect = dialect;
    setup->program = NULL;
    setup->working_folder = file_working_folder(arena);
    setup->folder = settings_folder(settings);
    setup->is_nested = getenv(CALLERS_VARIABLE) != NULL;
    setup->command = dialect == DIALECT_GLSLC ? "shaderd-glslc" : "shaderd-glslang";

    const char *setting = settings_text(settings, SETTING_TOOLCHAIN);
    if (name != NULL) {
        setup->command = arena_printf(arena, "shaderd-client %s", shell_quote(arena, name));
        return use_named(setup, name);
    }
    if (text_equal(setting, "auto") || setup_dialect_of(setting) != dialect)
        return use_default(setup);
    setup->command = arena_printf(arena, "%s=%s %s", setting_variable(SETTING_TOOLCHAIN),
                                  shell_quote(arena, setting), setup->command);
    if (!text_equal(setting, "builtin"))
        return use_named(setup, setting);
    use(setup, TOOLCHAIN_BUILTIN, NULL);
    return NULL;
}

bool setup_is_current(const struct setup *setup)
{
    struct arena arena = {0};
    const char *path = setup->toolchain.path;
    const bool is_current =
        setup->working_folder != NULL &&
        text_equal(setup->working_folder, file_working_folder(&arena)) &&
        (path == NULL || hash_equal(setup->toolchain.stamp, stamp_digest(stamp_of_path(path))));
    arena_close(&arena);
    return is_current;
}

const char *setup_command_line_program(const struct setup *setup)
{
    const bool has_companion = setup->toolchain.choice == TOOLCHAIN_BUILTIN && !setup->is_nested &&
                               access(COMPANION_GLSLC, X_OK) == 0;
    return has_companion ? COMPANION_GLSLC : setup->program;
}

struct strings setup_compiler_environment(struct arena *arena, const char *program)
{
    struct strings environment = {0};
    /* glslang reads heap that it never wrote. This makes malloc() return zeros. */
    VEC_PUSH(arena, &environment, "MALLOC_PERTURB_=255");
    VEC_PUSH(arena, &environment,
             arena_printf(arena, CALLERS_VARIABLE "=%s%s", variable_or(CALLERS_VARIABLE, ""),
                          caller_mark(arena, stamp_of_path(program))));
    return environment;
}
