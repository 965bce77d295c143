#include "daemon/toolchain/dyld.h"

#include "proto/base/path.h"
#include "proto/platform/file.h"

enum { MAX_CODE_SIZE = 1 << 30 };

struct image {
    const char *real_path;
    struct mach_o commands;
    const struct image *loader; /* the first image that imports this one; null for the first file */
};

struct search {
    struct arena *arena;
    enum mach_o_cpu cpu;
    const char *library_path;
    VEC(const struct image *) images;
};

/* The libraries of macOS are in dyld's shared cache, and have no files. */
static bool is_part_of_macos(const char *name)
{
    return text_after(name, "/usr/lib/") != NULL || text_after(name, "/System/Library/") != NULL;
}

/*
 * Reads the load commands of the file at `path`. Returns null unless the file has code for the
 * search's CPU, because dyld also skips files that have none.
 */
static struct image *read_image(const struct search *search, const char *path)
{
    struct arena scratch = {0};
    struct slice bytes;
    struct image *image = ARENA_NEW(search->arena, struct image, 1);
    image->real_path = file_real_path(search->arena, path);
    const bool is_read = image->real_path != NULL &&
                         stamp_kind(stamp_of_path(path)) == FILE_REGULAR &&
                         file_read(&scratch, path, MAX_CODE_SIZE, &bytes) == 0 &&
                         mach_o_read(search->arena, bytes, search->cpu, &image->commands);
    arena_close(&scratch);
    return is_read ? image : NULL;
}

/* Replaces a leading "@loader_path" or "@executable_path" with the folder that it stands for. */
static const char *expand(const struct search *search, const struct image *image, const char *name)
{
    const char *rest = text_after(name, "@loader_path");
    if (rest == NULL && search->images.items[0]->commands.is_program) {
        rest = text_after(name, "@executable_path");
        image = search->images.items[0];
    }
    if (rest == NULL)
        return name;
    return arena_printf(search->arena, "%s%s", path_folder(search->arena, image->real_path), rest);
}

/* Lists the paths to try for `name`. The run paths of `image` come before those of its loaders. */
static struct strings candidates_for(const struct search *search, const struct image *image,
                                     const char *name)
{
    struct strings paths = {0};
    const char *rest = text_after(name, "@rpath/");
    if (rest == NULL)
        VEC_PUSH(search->arena, &paths, expand(search, image, name));
    for (; rest != NULL && image != NULL; image = image->loader) {
        for (size_t i = 0; i < image->commands.run_paths.count; i++) {
            const char *folder = expand(search, image, image->commands.run_paths.items[i]);
            VEC_PUSH(search->arena, &paths, path_resolve(search->arena, folder, rest));
        }
    }
    return paths;
}

/*
 * Returns whether the first file that DYLD_LIBRARY_PATH offers for the library `name` is another
 * file than `real_path`.
 */
static bool is_overridden(const struct search *search, const char *name, const char *real_path)
{
    struct arena *arena = search->arena;
    struct slice rest = slice_of(search->library_path != NULL ? search->library_path : "");
    for (struct slice folder; slice_split(&rest, ':', &folder);) {
        const char *other = file_real_path(
            arena, path_resolve(arena, arena_copy(arena, folder).data, path_name(name)));
        if (other != NULL)
            return !text_equal(other, real_path);
    }
    return false;
}

static bool is_loaded(const struct search *search, const struct image *image)
{
    for (size_t i = 0; i < search->images.count; i++) {
        if (text_equal(search->images.items[i]->real_path, image->real_path))
            return true;
    }
    return false;
}

static bool add_import(struct search *search, const struct image *loader,
                       struct mach_o_import import, struct strings *libraries)
{
    const struct strings paths = candidates_for(search, loader, import.name);
    for (size_t i = 0; i < paths.count; i++) {
        if (is_part_of_macos(paths.items[i]) && paths.count == 1)
            return !is_overridden(search, import.name, "");
        /*
         * Give up on a relative path, because the file that it names depends on the working folder
         * of each compile.
         */
        if (path_root_size(paths.items[i]) == 0)
            return false;
        struct image *image = read_image(search, paths.items[i]);
        if (image == NULL)
            continue;
        if (!is_loaded(search, image)) {
            image->loader = loader;
            VEC_PUSH(search->arena, &search->images, image);
            VEC_PUSH(search->arena, libraries, paths.items[i]);
        }
        return !is_overridden(search, import.name, image->real_path);
    }
    return import.is_optional && !is_overridden(search, import.name, "");
}

/*
 * Adds the libraries that `file` may open with dlopen() to its imports, as optional ones. dlopen()
 * tries the run paths for a bare name. A compiler may also look in its own folder or in the "lib"
 * folder beside that, so those two are added to the run paths.
 */
static void add_loaded(struct arena *arena, struct mach_o *file, const struct strings *loaded)
{
    for (size_t i = 0; i < loaded->count; i++) {
        const char *name = path_resolve(arena, "@rpath", loaded->items[i]);
        VEC_PUSH(arena, &file->imports, (struct mach_o_import){name, .is_optional = true});
    }
    if (loaded->count > 0) {
        VEC_PUSH(arena, &file->run_paths, "@loader_path");
        VEC_PUSH(arena, &file->run_paths, "@loader_path/../lib");
    }
}

bool dyld_list_libraries(struct arena *arena, const char *path, enum mach_o_cpu cpu,
                         const char *library_path, const struct strings *loaded,
                         struct strings *libraries)
{
    struct search search = {.arena = arena, .cpu = cpu, .library_path = library_path};
    struct image *first = read_image(&search, path);
    if (first == NULL)
        return false;
    add_loaded(arena, &first->commands, loaded);
    VEC_PUSH(arena, &search.images, first);
    for (size_t i = 0; i < search.images.count; i++) {
        const struct image *image = search.images.items[i];
        for (size_t j = 0; j < image->commands.imports.count; j++) {
            if (!add_import(&search, image, image->commands.imports.items[j], libraries))
                return false;
        }
    }
    return true;
}
