/*
 * Implements linkage.h for Windows. It follows the DLL search order through the program's folder,
 * the system folder and the library path.
 */
#include "daemon/toolchain/linkage.h"

#include "daemon/toolchain/windows/pe.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"
#include "proto/platform/windows/win32.h"

enum { MAX_CODE_SIZE = 1 << 30 };

const char linkage_architecture[] = "";
const char *const linkage_system_files[] = {NULL};

bool linkage_is_code(struct slice bytes)
{
    return pe_is_image(bytes);
}

bool linkage_is_c_library(struct slice name)
{
    static const char *const prefixes[] = {"api-ms-", "ext-ms-", "ucrtbase", "vcruntime", "msvcrt"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (slice_starts_with(name, slice_of(prefixes[i])))
            return true;
    }
    return false;
}

const char *linkage_interpreter(struct arena *arena, struct slice bytes)
{
    return pe_is_image(bytes) ? arena_text(arena, "ntdll.dll") : NULL;
}

static const char *find_in(struct arena *arena, const char *folder, const char *name)
{
    const char *path = path_resolve(arena, folder, name);
    return stamp_kind(stamp_of_path(path)) == FILE_REGULAR ? path : NULL;
}

/*
 * Returns the path of the DLL `name`, "" if the DLL is part of Windows, or null if it is missing.
 */
static const char *find(struct arena *arena, const char *name, const char *home,
                        const char *library_path)
{
    wchar_t system[MAX_PATH] = L"";
    GetSystemDirectoryW(system, MAX_PATH);
    const char *path = find_in(arena, home, name);
    if (path == NULL && find_in(arena, win32_plain_path(arena, system), name) != NULL)
        return "";
    struct slice rest = slice_of(library_path != NULL ? library_path : "");
    for (struct slice folder; path == NULL && slice_split(&rest, ';', &folder);)
        path = find_in(arena, arena_copy(arena, folder).data, name);
    return path;
}

static struct strings imports_of(struct arena *arena, const char *path)
{
    struct arena scratch = {0};
    struct slice bytes = SLICE("");
    file_read(&scratch, path, MAX_CODE_SIZE, &bytes);
    const struct strings names = pe_imports(arena, bytes);
    arena_close(&scratch);
    return names;
}

const char *linkage_library_name(struct arena *arena, const char *stem)
{
    return arena_printf(arena, "%s.dll", stem);
}

bool linkage_list(struct arena *arena, const char *interpreter, const char *path,
                  const char *library_path, const struct strings *loaded, struct strings *libraries)
{
    (void)interpreter;
    for (size_t i = 0; i < loaded->count; i++) {
        const char *found = find(arena, loaded->items[i], path_folder(arena, path), library_path);
        if (found != NULL && found[0] != '\0' && !strings_contain(libraries, found))
            VEC_PUSH(arena, libraries, found);
    }
    for (size_t done = 0; done <= libraries->count; done++) {
        const struct strings names =
            imports_of(arena, done == 0 ? path : libraries->items[done - 1]);
        for (size_t i = 0; i < names.count; i++) {
            const char *name = path_fold_case(arena, names.items[i]);
            const char *found = linkage_is_c_library(slice_of(name))
                                    ? ""
                                    : find(arena, name, path_folder(arena, path), library_path);
            if (found == NULL)
                return false;
            if (found[0] != '\0' && !strings_contain(libraries, found))
                VEC_PUSH(arena, libraries, found);
        }
    }
    return true;
}
