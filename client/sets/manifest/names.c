#include "client/sets/manifest/names.h"

#include "client/sets/manifest/template.h"
#include "proto/base/path.h"
#include "proto/base/utf8.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NAME_SIZE = LIMIT_FILE_NAME_SIZE - sizeof ".spv" };

/* Appends {dir}, {stem} or {ext}. Returns false for any other name. */
static bool put_file_part(struct buf *out, const struct source_file *file, struct slice name)
{
    const char *file_name = path_name(file->path);
    const char *dot = strrchr(file_name, '.');
    if (slice_equal(name, SLICE("dir")))
        buf_puts(out, file->subfolder);
    else if (slice_equal(name, SLICE("stem")))
        buf_append(out, (struct slice){file_name, dot != NULL ? (size_t)(dot - file_name)
                                                              : strlen(file_name)});
    else if (slice_equal(name, SLICE("ext")))
        buf_puts(out, path_extension(file_name));
    else
        return false;
    return true;
}

void name_check_template(struct document *document, const struct shader *shader,
                         const struct node *node, const char *key)
{
    const struct source_file no_file = {.path = "", .subfolder = ""};
    const char *rest = document_text(document, node, arena_printf(document->arena, "'%s'", key));
    struct buf unused = {0};
    while (rest[0] != '\0' && document->error == NULL) {
        struct slice before;
        struct slice name;
        const bool has_pair = template_next(&rest, &before, &name);
        const size_t stray = strcspn(before.data, "{}");
        if (stray < before.size)
            document_fail(document, node, "the %s has a '%c' without its partner", key,
                          before.data[stray]);
        else if (has_pair && !template_put_label(NULL, shader, 0, name) &&
                 !put_file_part(&unused, &no_file, name))
            document_fail(document, node, "the %s has %s", key,
                          shader_describe_unknown_axis(shader, document->arena,
                                                       arena_copy(document->arena, name).data));
    }
    buf_close(&unused);
}

void name_check_id(struct document *document, const struct shader *shader)
{
    name_check_template(document, shader, shader->id, "id");
    if (document->error != NULL)
        return;
    if (document_is_null(shader->id) || shader->id->text.size == 0)
        document_fail(document, shader->id, "the id is empty");
    if (shader->id->text.size > MAX_NAME_SIZE)
        document_fail(document, shader->id, "the id is longer than the limit of 250 bytes");
    const char *rest = shader->id->text.data;
    for (struct slice before, name; template_next(&rest, &before, &name);) {
        if (template_put_label(NULL, shader, 0, name))
            document_fail(document, shader->id,
                          "the id is the same for every choice, so it cannot have the axis '%.*s'",
                          SLICE_FORMAT(name));
    }
}

static void put_default(struct buf *out, const struct shader *shader,
                        const struct source_file *file, size_t number)
{
    put_file_part(out, file, SLICE("dir"));
    put_file_part(out, file, SLICE("stem"));
    /*
     * If 'source' is a list or a glob, the extension is added even when no names clash, so that
     * adding a file never renames another variant.
     */
    if (shader->names_many_files && strchr(path_name(file->path), '.') != NULL) {
        buf_putc(out, '_');
        put_file_part(out, file, SLICE("ext"));
    }
    for (size_t i = 0; i < shader->axes.count && out->size <= MAX_NAME_SIZE; i++) {
        buf_putc(out, '_');
        buf_puts(out, axis_choice(&shader->axes.items[i], number)->label);
    }
}

static void put_template(struct buf *out, const char *rest, const struct shader *shader,
                         const struct source_file *file, size_t number)
{
    while (rest[0] != '\0' && out->size <= MAX_NAME_SIZE) {
        struct slice before;
        struct slice name;
        const bool has_pair = template_next(&rest, &before, &name);
        buf_append(out, before);
        if (has_pair && !template_put_label(out, shader, number, name))
            put_file_part(out, file, name);
    }
}

const char *name_make(struct arena *arena, const struct shader *shader,
                      const struct source_file *file, size_t number)
{
    struct buf out = {0};
    if (shader->name == NULL)
        put_default(&out, shader, file, number);
    else
        put_template(&out, shader->name->text.data, shader, file, number);
    return arena_take(arena, &out).data;
}

const char *name_make_id(struct arena *arena, const struct shader *shader,
                         const struct source_file *file)
{
    struct buf out = {0};
    if (shader->id == NULL)
        put_file_part(&out, file, SLICE("stem"));
    else
        put_template(&out, shader->id->text.data, shader, file, 0);
    return arena_take(arena, &out).data;
}

const char *name_make_output(struct arena *arena, const char *text, const struct variant *variant,
                             const char **output)
{
    struct source_file file = *variant->file;
    file.path = variant->source;
    struct buf out = {0};
    const char *problem = NULL;
    for (const char *rest = text;
         rest[0] != '\0' && problem == NULL && out.size <= MAX_NAME_SIZE;) {
        struct slice before;
        struct slice name;
        const bool has_pair = template_next(&rest, &before, &name);
        buf_append(&out, before);
        if (memchr(before.data, '{', before.size) != NULL ||
            memchr(before.data, '}', before.size) != NULL)
            problem = "the output has a brace without its partner";
        else if (has_pair && slice_equal(name, SLICE("name")))
            buf_puts(&out, variant->name);
        else if (has_pair && !template_put_label(&out, variant->shader, variant->number, name) &&
                 !put_file_part(&out, &file, name))
            problem = arena_printf(
                arena, "the output has %s",
                shader_describe_unknown_axis(variant->shader, arena, arena_copy(arena, name).data));
    }
    *output = arena_take(arena, &out).data;
    return problem != NULL ? problem : name_check(arena, *output);
}

static const char *find_fault(const char *name)
{
    if (name[0] == '\0' || name[strlen(name) - 1] == '/')
        return "has no file name";
    if (strlen(name) > MAX_NAME_SIZE)
        return "is longer than the limit of 250 bytes";
    for (const char *at = name; *at != '\0'; at++) {
        if (iscntrl((unsigned char)*at) || *at == '\\')
            return "has a control character or a backslash";
    }
    for (struct slice rest = slice_of(name), part; slice_split(&rest, '/', &part);) {
        if (name[0] == '/' || slice_equal(part, SLICE("..")))
            return "leaves the output folder";
        if (part.size == 0 || part.data[0] == '.')
            return "has a part that is empty, or that starts with a dot";
        if (path_check_name(part) != NULL)
            return path_check_name(part);
    }
    return NULL;
}

const char *name_of_output(struct arena *arena, const char *path, enum product product)
{
    const char *extension = path_extension(path_name(path));
    const bool drops =
        text_equal(extension, "spv") || (product == PRODUCT_HEX && extension[0] != '\0');
    return drops ? arena_copy(arena, (struct slice){path, (size_t)(extension - 1 - path)}).data
                 : path;
}

const char *name_check(struct arena *arena, const char *name)
{
    const char *fault = find_fault(name);
    if (fault == NULL)
        return NULL;
    const struct slice shown = utf8_prefix(slice_of(name), MAX_NAME_SIZE);
    return arena_printf(arena, "the name '%.*s' %s", SLICE_FORMAT(shown), fault);
}

bool name_is_identifier(const char *name)
{
    const char *at = name;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return *at == '\0' && name[0] != '\0' && !isdigit((unsigned char)name[0]);
}
