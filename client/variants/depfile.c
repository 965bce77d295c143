#include "client/variants/depfile.h"

#include "client/reports/query.h"
#include "proto/base/file.h"
#include "proto/base/path.h"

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
    /* A system's folders change with any package, but then the build is all hits. */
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

static void put_escaped(struct buf *out, const char *path)
{
    for (; *path != '\0'; path++) {
        if (strchr(" \t#:", *path) != NULL)
            buf_putc(out, '\\');
        else if (*path == '$')
            buf_putc(out, '$');
        buf_putc(out, *path);
    }
}

int depfile_write(struct depfile *depfile, const char *path)
{
    struct buf rule = {0};
    for (size_t i = 0; i < depfile->targets.count; i++) {
        buf_puts(&rule, i > 0 ? " \\\n " : "");
        put_escaped(&rule, depfile->targets.items[i]);
    }
    buf_putc(&rule, ':');
    strings_sort_unique(&depfile->prerequisites);
    for (size_t i = 0; i < depfile->prerequisites.count; i++) {
        buf_puts(&rule, " \\\n  ");
        put_escaped(&rule, depfile->prerequisites.items[i]);
    }
    buf_putc(&rule, '\n');
    const int error =
        file_holds(path, buf_slice(&rule)) ? 0 : file_write(path, buf_slice(&rule), NULL);
    buf_close(&rule);
    return error;
}
