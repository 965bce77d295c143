#include "client/exec/setup.h"

#include "build_config.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/base/shell.h"
#include "proto/platform/file.h"
#include "proto/platform/resources.h"
#include "proto/platform/self.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
    const char *value = self_variable(name);
    return value != NULL ? value : fallback;
}

static const char *caller_mark(struct arena *arena, struct stamp stamp)
{
    return arena_printf(arena, "[%" PRIu64 ":%" PRIu64 "]", stamp.id.device, stamp.id.inode);
}

/*
 * Returns whether `path` is one of shaderd's programs, a link to one, or a script that started this
 * process.
 */
static bool leads_to_shaderd(struct arena *arena, const char *path, struct stamp stamp)
{
    const char *callers = self_variable(CALLERS_VARIABLE);
    if (callers != NULL && strstr(callers, caller_mark(arena, stamp)) != NULL)
        return true;
    const char *real = file_is_link(path) ? file_real_path(arena, path) : path;
    const char *role = text_after(path_program_name(arena, real != NULL ? real : path), "shaderd-");
    if (role != NULL && (text_equal(role, "client") ||
                         text_equal(role, dialect_rules(dialect_of_program(role))->name)))
        return true;
    const struct file_id self = self_program_id(arena);
    return stamp.mode != 0 && slice_equal(SLICE_OVER(self), SLICE_OVER(stamp.id));
}

static bool is_real_compiler(struct arena *arena, const char *path)
{
    const struct stamp stamp = stamp_of_path(path);
    return stamp_kind(stamp) == FILE_REGULAR && file_is_program(path) &&
           !leads_to_shaderd(arena, path, stamp);
}

const char *setup_find_on_path(struct setup *setup, const char *name)
{
    struct arena *arena = &setup->settings.arena;
    struct slice rest = slice_of(variable_or("PATH", "/usr/bin:/bin"));
    for (struct slice folder; slice_split(&rest, path_rules.list_separator, &folder);) {
        const char *path =
            file_complete_program(arena, path_resolve(arena, arena_copy(arena, folder).data, name));
        if (is_real_compiler(arena, path))
            return path;
    }
    return NULL;
}

/*
 * Returns the library search path with every entry made absolute, because the daemon has a
 * different working folder.
 */
static const char *library_path(struct arena *arena, const char *working_folder)
{
    const char *value = variable_or(path_rules.library_variable, "");
    if (value[0] == '\0')
        return NULL;
    struct buf joined = {0};
    struct slice rest = slice_of(arena_printf(arena, "%s%c", value, path_rules.list_separator));
    for (struct slice entry; slice_split(&rest, path_rules.list_separator, &entry);) {
        const char *folder = arena_copy(arena, entry).data;
        if (joined.size > 0)
            buf_putc(&joined, path_rules.list_separator);
        buf_puts(&joined, folder[0] == '$' ? folder : path_resolve(arena, working_folder, folder));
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
    setup->toolchain.allows_residence = settings_is_on(&setup->settings, SETTING_RESIDENT);
    setup->toolchain.library_path = library_path(arena, setup->working_folder);
    setup->toolchain.stamp = stamp_digest(stamp_of_path(path));
    setup->program = toolchain_ref_is_library(&setup->toolchain) ? NULL : setup->toolchain.path;
}

/*
 * Looks in $VULKAN_SDK, which comes before PATH as it does in CMake's FindVulkan. The SDK is
 * skipped if shaderd was run through a link with a compiler's name, because such a link stands in
 * for the next compiler on PATH.
 */
static const char *find_in_sdk(struct setup *setup, const char *name)
{
    const char *sdk = variable_or("VULKAN_SDK", "");
    if (sdk[0] == '\0' || dialect_starts_name(self_name()))
        return NULL;
    struct arena *arena = &setup->settings.arena;
    const char *path =
        file_complete_program(arena, path_resolve(arena, path_resolve(arena, sdk, "bin"), name));
    return is_real_compiler(arena, path) ? path : NULL;
}

static const char *use_default(struct setup *setup)
{
    const struct compiler *compiler = setup->compiler;
    const char *path = NULL;
    for (const char *const *name = compiler->names_in_sdk; path == NULL && *name != NULL; name++)
        path = find_in_sdk(setup, *name);
    for (const char *const *name = compiler->names_on_path; path == NULL && *name != NULL; name++)
        path = setup_find_on_path(setup, *name);
    const bool has_builtin = dialect_rules(compiler->dialect)->can_be_libshaderc;
    use(setup, has_builtin ? TOOLCHAIN_AUTO : TOOLCHAIN_NAMED, path);
    if (path != NULL || has_builtin)
        return NULL;
    struct buf names = {0};
    for (const char *const *name = compiler->names_on_path; *name != NULL; name++)
        buf_printf(&names, "%s%s", names.size > 0 ? " or " : "", *name);
    struct arena *arena = &setup->settings.arena;
    return arena_printf(arena, "there is no %s on PATH", arena_take(arena, &names).data);
}

static const char *use_named(struct setup *setup, const char *name)
{
    struct arena *arena = &setup->settings.arena;
    const bool has_folder = path_name(name) != name;
    const char *path =
        has_folder ? file_complete_program(arena, name) : setup_find_on_path(setup, name);
    if (path == NULL)
        return arena_printf(arena, "cannot find the compiler '%s' on PATH", name);
    if (has_folder && leads_to_shaderd(arena, path, stamp_of_path(path)))
        return use_default(setup);
    use(setup, TOOLCHAIN_NAMED, path);
    return NULL;
}

const char *setup_choose(struct setup *setup, const struct compiler *compiler, const char *name)
{
    struct settings *settings = &setup->settings;
    struct arena *arena = &settings->arena;
    if (settings->error != NULL)
        return settings->error;
    setup->compiler = compiler;
    setup->program = NULL;
    setup->typed_name = name;
    setup->working_folder = file_working_folder(arena);
    setup->folder = settings_folder(settings);
    setup->is_nested = self_variable(CALLERS_VARIABLE) != NULL;
    setup->command = arena_printf(arena, "shaderd-%s", dialect_rules(compiler->dialect)->name);

    const char *setting = settings_text(settings, SETTING_TOOLCHAIN);
    if (name != NULL) {
        if (settings->values[SETTING_TOOLCHAIN].source == SOURCE_FLAG &&
            !text_equal(setting, "auto") && !text_equal(setting, name))
            return arena_printf(arena, "%s names '%s', but the command names '%s'; leave one out",
                                setting_flag(SETTING_TOOLCHAIN), setting, name);
        setup->command = arena_printf(arena, "shaderd-client %s", shell_quote(arena, name));
        return use_named(setup, name);
    }
    if (text_equal(setting, "auto") || dialect_of_program(setting) != compiler->dialect)
        return use_default(setup);
    setup->command = arena_printf(arena, "%s=%s %s", setting_variable(SETTING_TOOLCHAIN),
                                  shell_quote(arena, setting), setup->command);
    if (!text_equal(setting, "builtin"))
        return use_named(setup, setting);
    use(setup, TOOLCHAIN_BUILTIN, NULL);
    return NULL;
}

const char *setup_check_kind(struct setup *setup, const char *user)
{
    const char *setting = settings_text(&setup->settings, SETTING_TOOLCHAIN);
    const enum dialect dialect = dialect_of_program(setting);
    if (text_equal(setting, "auto") || dialect == setup->compiler->dialect)
        return NULL;
    return arena_printf(&setup->settings.arena,
                        "the toolchain '%s' is a %s, which %s cannot use; name a %s, or auto",
                        setting, dialect_rules(dialect)->name, user,
                        dialect_rules(setup->compiler->dialect)->name);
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
                               file_is_program(COMPANION_GLSLC);
    return has_companion ? COMPANION_GLSLC : setup->program;
}

struct strings setup_compiler_environment(struct arena *arena, const char *program)
{
    struct strings environment = {0};
    VEC_PUSH(arena, &environment,
             arena_printf(arena, CALLERS_VARIABLE "=%s%s", variable_or(CALLERS_VARIABLE, ""),
                          caller_mark(arena, stamp_of_path(program))));
    return environment;
}

void setup_add_zeroed_heap(struct arena *arena, struct strings *environment, enum heap_pages pages)
{
    /* glslang reads heap that it never wrote. This variable makes malloc() return zeros. */
    VEC_PUSH(arena, environment, "MALLOC_PERTURB_=255");
    /*
     * These tunables save a sixth of a compile's time, but take up to 32 MiB more address space
     * than the compile needs.
     */
    const char *growth = pages == HEAP_HUGE_PAGES && !resources_have_size_limit()
                             ? "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x2000000:"
                             : "";
    /*
     * Turn off glibc's per-thread cache, because malloc() does not zero the blocks that come from
     * it. These tunables go after the user's, because the last value of a tunable wins.
     */
    const char *tunables = variable_or("GLIBC_TUNABLES", "");
    VEC_PUSH(arena, environment,
             arena_printf(
                 arena, "GLIBC_TUNABLES=%s%s%sglibc.malloc.perturb=255:glibc.malloc.tcache_count=0",
                 growth, tunables, tunables[0] != '\0' ? ":" : ""));
}
