#include "daemon/toolchain/linkage.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/process.h"

#include <link.h>
#include <string.h>

enum { LIST_TIMEOUT_MS = 30000 };

const char linkage_architecture[] = "";
const char *const linkage_system_files[] = {"/etc/ld.so.cache", "/etc/ld.so.preload", NULL};

bool linkage_is_code(struct slice bytes)
{
    return bytes.size >= sizeof(ElfW(Ehdr)) && slice_starts_with(bytes, SLICE(ELFMAG)) &&
           bytes.data[EI_CLASS] == (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
}

static bool holds(struct slice bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

const char *linkage_interpreter(struct arena *arena, struct slice bytes)
{
    if (!linkage_is_code(bytes))
        return NULL;
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    memcpy(&header, bytes.data, sizeof header);
    if (!holds(bytes, header.e_phoff, header.e_phnum * sizeof segment))
        return NULL;
    for (size_t i = 0; i < header.e_phnum; i++) {
        memcpy(&segment, bytes.data + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_INTERP && holds(bytes, segment.p_offset, segment.p_filesz))
            return arena_copy(arena,
                              (struct slice){bytes.data + segment.p_offset, segment.p_filesz})
                .data;
    }
    return NULL;
}

bool linkage_is_c_library(struct slice name)
{
    static const char *const prefixes[] = {"libc.so",       "libm.so",  "libdl.so",
                                           "libpthread.so", "librt.so", "ld-"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (slice_starts_with(name, slice_of(prefixes[i])))
            return true;
    }
    return false;
}

/*
 * Returns the path in one line of the dynamic linker's list, or null. A line reads "NAME => PATH
 * (ADDRESS)" or "PATH (ADDRESS)".
 */
static const char *path_in_line(struct arena *arena, struct slice line)
{
    const char *text = arena_copy(arena, slice_trim(line)).data;
    const char *arrow = strstr(text, " => ");
    const char *path = arrow != NULL ? arrow + strlen(" => ") : text;
    const char *address = strrchr(path, '(');
    if (path[0] != '/' || address == NULL)
        return NULL;
    return arena_copy(arena, slice_trim((struct slice){path, (size_t)(address - path)})).data;
}

const char *linkage_library_name(struct arena *arena, const char *stem)
{
    return arena_printf(arena, "lib%s.so", stem);
}

/*
 * Returns `loaded` as a list for the dynamic linker's --preload option. The linker searches for a
 * preloaded library as it would for one that the program opens, and continues if the library is
 * missing. Spaces and colons separate the list, so a path that holds either is reduced to its file
 * name, and the program's own search path must then cover its folder.
 */
static const char *preload_list(struct arena *arena, const struct strings *loaded)
{
    struct buf list = {0};
    for (size_t i = 0; i < loaded->count; i++) {
        const char *name = loaded->items[i];
        buf_printf(&list, "%s ", strpbrk(name, " :") != NULL ? path_name(name) : name);
    }
    return arena_take(arena, &list).data;
}

bool linkage_list(struct arena *arena, const char *interpreter, const char *path,
                  const char *library_path, const struct strings *loaded, struct strings *libraries)
{
    struct strings arguments = {0};
    VEC_PUSH(arena, &arguments, interpreter);
    VEC_PUSH(arena, &arguments, "--list");
    if (loaded->count > 0) {
        VEC_PUSH(arena, &arguments, "--preload");
        VEC_PUSH(arena, &arguments, preload_list(arena, loaded));
    }
    VEC_PUSH(arena, &arguments, path);
    const char *const environment[] = {
        arena_printf(arena, "LD_LIBRARY_PATH=%s", library_path != NULL ? library_path : ""),
    };
    const struct process_spec spec = {
        .arguments = arguments,
        .environment = strings_over(environment, COUNT_OF(environment)),
    };
    struct process_end end;
    if (process_run(arena, &spec, LIST_TIMEOUT_MS, &end) != 0 || end.crash != 0 || end.status != 0)
        return false;
    for (struct slice rest = end.output, line; slice_split(&rest, '\n', &line);) {
        const char *library = path_in_line(arena, line);
        if (library != NULL && !linkage_is_c_library(slice_of(path_name(library))))
            VEC_PUSH(arena, libraries, library);
    }
    return !slice_contains(end.output, SLICE("=> not found"));
}
