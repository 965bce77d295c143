#include "daemon/worker/request_files.h"

#include "proto/candidates.h"

static struct slice key_of(struct request_files *files, const char *path)
{
    return slice_of(candidate_simplify(files->arena, path));
}

void request_files_init(struct request_files *files, struct arena *arena,
                        const struct request *request)
{
    *files = (struct request_files){.arena = arena, .request = request};
    struct request_file *all = request->files.items;
    for (size_t i = 0; i < request->files.count; i++) {
        if (all[i].real_path != NULL)
            table_put(&files->by_path, key_of(files, all[i].real_path), &all[i]);
    }
    table_put(&files->by_path, key_of(files, request->source_name), &all[0]);
    for (size_t i = 0; i < all[0].includes.count; i++) {
        const struct include *found = &all[0].includes.items[i];
        table_put(&files->by_path, key_of(files, candidate_path(arena, request, found)),
                  &all[found->file]);
    }
    for (size_t i = 0; i < request->absent.count; i++)
        table_add(&files->absent,
                  key_of(files, candidate_path(arena, request, &request->absent.items[i])));
}

void request_files_close(struct request_files *files)
{
    table_close(&files->by_path);
    table_close(&files->absent);
}

const struct request_file *request_files_find(struct request_files *files, const char *path)
{
    const struct slice key = key_of(files, path);
    const struct request_file *file = table_get(&files->by_path, key);
    if (file == NULL && files->missed == NULL && table_get(&files->absent, key) == NULL)
        files->missed = arena_text(files->arena, path);
    return file;
}

void request_files_finish(const struct request_files *files, struct result *result)
{
    if (files->missed == NULL)
        return;
    *result = (struct result){0};
    result_fail(result, OUTCOME_NEEDS_INCLUDE, files->missed);
}
