#include "client/import/written.h"

#include "proto/base/path.h"

/*
 * A ".." after a symbolic link leads somewhere other than its text suggests, so such a path is
 * resolved on disk.
 */
const char *written_absolute_path(struct arena *arena, const char *folder, const char *path)
{
    const char *joined = path_resolve(arena, folder, path);
    const char *plain = path_normalize(arena, joined);
    const struct file_id meant = stamp_of_path(joined).id;
    const struct file_id found = stamp_of_path(plain).id;
    const char *real = file_real_path(arena, path_folder(arena, joined));
    return slice_equal(SLICE_OVER(meant), SLICE_OVER(found)) || real == NULL
               ? plain
               : path_normalize(arena, path_resolve(arena, real, path_name(joined)));
}

/*
 * Debug information holds paths as they were typed, so a typed path is kept if it still leads to
 * the file.
 */
const char *written_respell(struct arena *arena, const struct written *module, const char *here,
                            const char *path)
{
    if (module->input->is_debug &&
        text_equal(path_resolve(arena, module->folder, path), path_resolve(arena, here, path)))
        return path;
    const char *relative =
        path_relative(arena, here, written_absolute_path(arena, module->folder, path));
    return relative[0] != '\0' ? relative : ".";
}
