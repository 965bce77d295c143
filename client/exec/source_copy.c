#include "client/exec/source_copy.h"

#include "proto/base/path.h"
#include "proto/include_trace.h"
#include "proto/platform/file.h"
#include "proto/spirv.h"

#include <errno.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

static int copy_file(const struct source_copy *source_copy, struct arena *arena,
                     const char *spelling, struct slice bytes)
{
    const char *path =
        path_resolve(arena, source_copy->folder, source_copy_path(source_copy, arena, spelling));
    /*
     * A path with too many ".." would lead outside the copy. Also, the copy has no symbolic links,
     * so two different files can end up at the same path in it.
     */
    const char *within = text_after(path_normalize(arena, path), source_copy->root);
    if (within == NULL || (within[0] != '/' && within[0] != '-'))
        return EXDEV;
    const int error = file_make_folders(path_folder(arena, path), FOLDER_PRIVATE);
    if (error == 0 && stamp_kind(stamp_of_path(path)) != FILE_ABSENT)
        return file_holds(path, bytes) ? 0 : EEXIST;
    return error != 0 ? error : file_write(path, bytes, NULL);
}

int source_copy_make(struct source_copy *source_copy, struct arena *arena,
                     const struct request *request, const char *root)
{
    source_copy->root = root;
    source_copy->folder = source_copy_path(
        source_copy, arena,
        path_root_size(request->working_folder) > 0 ? request->working_folder : "/");
    int error = file_make_folders(source_copy->folder, FOLDER_PRIVATE);

    struct walk walk;
    walk_init(&walk, arena, request);
    walk_everything(&walk);
    for (uint32_t i = 0; error == 0 && i < walk.visits.count; i++)
        error = copy_file(source_copy, arena, walk.visits.items[i].spelling,
                          walk_file(&walk, i)->content->bytes);
    return error;
}

const char *source_copy_path(const struct source_copy *source_copy, struct arena *arena,
                             const char *path)
{
    if (source_copy->root == NULL || path_root_size(path) == 0)
        return path;
    /* A Windows file name cannot hold a colon, so "C:/x" is copied to "ROOT-C/x". */
    return path_is_separator(path[0])
               ? arena_printf(arena, "%s%s", source_copy->root, path)
               : arena_printf(arena, "%s-%c%s", source_copy->root, path[0], path + strlen("C:"));
}

struct slice source_copy_unmap(const struct source_copy *source_copy, struct arena *arena,
                               struct slice text)
{
    if (source_copy->root == NULL)
        return text;
    const struct slice root = slice_of(source_copy->root);
    struct buf out = {0};
    for (const char *found; (found = slice_find(text, root)) != NULL;) {
        const size_t before = (size_t)(found - text.data);
        buf_append(&out, (struct slice){text.data, before});
        text = slice_after(text, before + root.size);
        if (text.size >= strlen("-C") && text.data[0] == '-') {
            buf_printf(&out, "%c:", text.data[1]);
            text = slice_after(text, strlen("-C"));
        }
    }
    buf_append(&out, text);
    return arena_take(arena, &out);
}

struct slice source_copy_unmap_module(const struct source_copy *source_copy, struct arena *arena,
                                      struct slice module)
{
    enum { WORD = sizeof(uint32_t) };
    if (source_copy->root == NULL || !spirv_is_well_formed(module))
        return module;
    struct buf out = {0};
    struct slice rest = spirv_body(module);
    buf_append(&out, (struct slice){module.data, module.size - rest.size});
    for (struct spirv_instruction instruction; spirv_next(&rest, &instruction);) {
        struct buf operands = {0};
        buf_append(&operands, instruction.operands);
        if (instruction.opcode == SpvOpString && operands.size > WORD) {
            operands.size = WORD;
            buf_append(&operands, source_copy_unmap(source_copy, arena,
                                                    spirv_string(instruction.operands, 1)));
            buf_append(&operands, (struct slice){"\0\0\0", WORD - operands.size % WORD});
        }
        const uint32_t first_word =
            (uint32_t)(operands.size / WORD + 1) << SpvWordCountShift | instruction.opcode;
        buf_append(&out, SLICE_OVER(first_word));
        buf_append(&out, buf_slice(&operands));
        buf_close(&operands);
    }
    return arena_take(arena, &out);
}
