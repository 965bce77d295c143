#include "client/sets/outputs/depfile.h"

#include "client/reports/query.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

void depfile_close(struct depfile *depfile)
{
    table_close(&depfile->seen);
    arena_close(&depfile->arena);
}

void depfile_add_target(struct depfile *depfile, const char *path)
{
    VEC_PUSH(&depfile->arena, &depfile->targets, arena_text(&depfile->arena, path));
}

void depfile_add(struct depfile *depfile, const char *path)
{
    if (table_add(&depfile->seen, slice_of(path)))
        VEC_PUSH(&depfile->arena, &depfile->prerequisites, arena_text(&depfile->arena, path));
}

static void add_with_folder(struct depfile *depfile, const char *path)
{
    if (path == NULL || stamp_kind(stamp_of_path(path)) != FILE_REGULAR)
        return;
    depfile_add(depfile, path);
    /*
     * Installing any package may touch a system folder such as /usr/bin. The needless rebuild is
     * cheap, because every compile is a cache hit.
     */
    if (!depfile->is_for_msbuild)
        depfile_add(depfile, path_folder(&depfile->arena, path));
}

void depfile_add_toolchain(struct depfile *depfile, const struct setup *setup)
{
    int error = 0;
    json_t *report = query_daemon(setup, QUERY_TOOLCHAIN, 0, &error);
    const json_t *files = json_object_get(report, "files");
    add_with_folder(depfile, setup->toolchain.path);
    for (size_t i = 0; i < json_array_size(files); i++)
        add_with_folder(depfile, json_get_text(json_array_get(files, i), "path"));
    json_decref(report);
}

static bool is_plain(const struct depfile *depfile, const char *path)
{
    const char *punctuation = depfile->is_for_cmake ? " +,-./@_(){}~" : " +,-./@_(){}~#$:!";
    const unsigned char *at = (const unsigned char *)path + path_root_size(path);
    while (*at != '\0' && (path_is_separator((char)*at) || *at > 0x7f || isalnum(*at) ||
                           strchr(punctuation, *at) != NULL))
        at++;
    /* To Make, ~x is a home folder and x(y) is a member of an archive. */
    return *at == '\0' && path[0] != '\0' && path[0] != '~' && strchr("): ", at[-1]) == NULL;
}

/* Returns the part of the absolute `path` that is below `folder`, or else all of the path. */
static const char *shorten(struct arena *arena, const char *folder, const char *path)
{
    const char *within = text_after(path, arena_printf(arena, "%s/", folder));
    return within != NULL ? within : path;
}

/*
 * Makes each prerequisite relative to `base_folder` where possible, and replaces a path that fails
 * is_plain() with a link to it. Returns 0 or an errno value.
 */
static int respell_prerequisites(struct depfile *depfile, const char *depfile_path)
{
    struct arena *arena = &depfile->arena;
    const char *here = file_working_folder(arena);
    const char *base = depfile->base_folder != NULL ? depfile->base_folder : here;
    const char *folder = arena_printf(arena, "%s.links", depfile_path);
    const char *listed_folder = is_plain(depfile, folder) ? folder : shorten(arena, base, folder);
    for (size_t i = 0; i < depfile->prerequisites.count; i++) {
        const char **path = &depfile->prerequisites.items[i];
        const char *target = path_resolve(arena, here, *path);
        if (depfile->base_folder != NULL)
            *path = shorten(arena, base, target);
        if (is_plain(depfile, *path))
            continue;
        const struct hash id = hash_of(slice_of(target));
        const char *link_name = hash_hex(arena, SLICE_OVER(id));
        *path = path_resolve(arena, listed_folder, link_name);
        const int error = file_make_folders(folder, FOLDER_USUAL);
        if (error != 0 || !file_ensure_link(target, path_resolve(arena, folder, link_name)))
            return error != 0 ? error : errno;
    }
    return 0;
}

/* Make looks for = and ; in a rule before it expands functions, so $(or ...) hides them. */
static void put_escaped(struct buf *out, const char *path, const char *escaped)
{
    for (const char *root_end = path + path_root_size(path); *path != '\0'; path++) {
        if (path_is_separator(*path))
            buf_putc(out, '/');
        else if (*path == ':' && path < root_end)
            buf_putc(out, ':');
        else if (*path == '=' || *path == ';')
            buf_printf(out, "$(or %s)", *path == '=' ? "=" : "\\;");
        else if (*path == '$')
            buf_puts(out, "$$");
        else
            buf_printf(out, "%s%c", strchr(escaped, *path) != NULL ? "\\" : "", *path);
    }
}

static void put_targets(struct buf *out, const struct strings *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        buf_puts(out, i > 0 ? " \\\n " : "");
        put_escaped(out, targets->items[i], " \t#:%");
    }
    buf_putc(out, ':');
}

int depfile_write(struct depfile *depfile, const char *path)
{
    const struct strings *prerequisites = &depfile->prerequisites;
    strings_sort_unique(&depfile->prerequisites);
    int error = respell_prerequisites(depfile, path);
    struct buf rules = {0};
    put_targets(&rules, &depfile->targets);
    for (size_t i = 0; i < prerequisites->count; i++) {
        buf_puts(&rules, " \\\n  ");
        put_escaped(&rules, prerequisites->items[i], " \t#:|");
    }
    buf_putc(&rules, '\n');
    /*
     * Each prerequisite gets an empty rule, so that Make rebuilds instead of failing if it is
     * deleted.
     */
    for (size_t i = 0; i < prerequisites->count; i++) {
        const struct strings one = strings_over(&prerequisites->items[i], 1);
        put_targets(&rules, &one);
        buf_putc(&rules, '\n');
    }
    if (error == 0 && !file_holds(path, buf_slice(&rules)))
        error = file_write(path, buf_slice(&rules), NULL);
    buf_close(&rules);
    return error;
}
