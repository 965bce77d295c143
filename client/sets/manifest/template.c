#include "client/sets/manifest/template.h"

#include "proto/base/suggest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int compare_axes(const void *a, const void *b)
{
    return strcmp((*(const struct axis *const *)a)->name, (*(const struct axis *const *)b)->name);
}

void shader_sort_axes(struct shader *shader, struct arena *arena)
{
    shader->sorted_axes = ARENA_NEW(arena, const struct axis *, shader->axes.count);
    for (size_t i = 0; i < shader->axes.count; i++)
        shader->sorted_axes[i] = &shader->axes.items[i];
    qsort(shader->sorted_axes, shader->axes.count, sizeof(const struct axis *), compare_axes);
}

static int compare_name_with_axis(const void *key, const void *item)
{
    const struct slice *name = key;
    const char *other = (*(const struct axis *const *)item)->name;
    const int order = strncmp(name->data, other, name->size);
    return order != 0 ? order : -(other[name->size] != '\0');
}

const struct axis *shader_find_axis(const struct shader *shader, struct slice name)
{
    const struct axis *const *found = bsearch(&name, shader->sorted_axes, shader->axes.count,
                                              sizeof(const struct axis *), compare_name_with_axis);
    return found != NULL ? *found : NULL;
}

const char *shader_describe_unknown_axis(const struct shader *shader, struct arena *arena,
                                         const char *name)
{
    struct strings names = {0};
    for (size_t i = 0; i < shader->axes.count; i++)
        VEC_PUSH(arena, &names, shader->axes.items[i].name);
    return arena_printf(arena, "'%s', which is no axis of this shader%s", name,
                        suggest_nearest(arena, name, &names));
}

const char *shader_read_label(struct document *document, const struct node *value)
{
    return document_is_null(value) ? "null" : document_text(document, value, "an axis's value");
}

const struct choice *axis_choice(const struct axis *axis, size_t number)
{
    return &axis->choices.items[number / axis->stride % axis->choices.count];
}

bool template_next(const char **rest, struct slice *before, struct slice *name)
{
    const char *start = *rest;
    for (const char *open = strchr(start, '{'); open != NULL; open = strchr(open + 1, '{')) {
        *name = (struct slice){open + 1, strcspn(open + 1, "{}")};
        if (name->data[name->size] == '}') {
            *before = (struct slice){start, (size_t)(open - start)};
            *rest = name->data + name->size + 1;
            return true;
        }
    }
    *before = slice_of(start);
    *rest += before->size;
    return false;
}

enum label_form { FORM_PLAIN, FORM_UPPER, FORM_STAGE, FORM_EXTENSION };

/* Reads AXIS or AXIS:FORM. Returns null if `name` is neither. */
static const struct axis *read_field(const struct shader *shader, struct slice name,
                                     enum label_form *form)
{
    static const char *const suffixes[] = {[FORM_PLAIN] = "",
                                           [FORM_UPPER] = ":upper",
                                           [FORM_STAGE] = ":stage",
                                           [FORM_EXTENSION] = ":ext"};
    for (*form = FORM_PLAIN; *form <= FORM_EXTENSION; ++*form) {
        const struct slice suffix = slice_of(suffixes[*form]);
        if (name.size < suffix.size ||
            !slice_equal(slice_after(name, name.size - suffix.size), suffix))
            continue;
        const struct axis *axis =
            shader_find_axis(shader, (struct slice){name.data, name.size - suffix.size});
        if (axis != NULL && (*form <= FORM_UPPER || axis->is_entry_points))
            return axis;
    }
    return NULL;
}

bool template_put_label(struct buf *out, const struct shader *shader, size_t number,
                        struct slice name)
{
    enum label_form form = FORM_PLAIN;
    const struct axis *axis = read_field(shader, name, &form);
    if (axis == NULL || out == NULL)
        return axis != NULL;
    const struct choice *choice = axis_choice(axis, number);
    const char *text = choice->label;
    if (form == FORM_STAGE || form == FORM_EXTENSION)
        text = form == FORM_STAGE ? choice->entry_point->stage : choice->entry_point->extension;
    for (; *text != '\0'; text++)
        buf_putc(out, (char)(form == FORM_UPPER ? toupper((unsigned char)*text) : *text));
    return true;
}

const char *template_expand(struct arena *arena, const char *text, const struct shader *shader,
                            size_t number)
{
    if (strchr(text, '{') == NULL)
        return text;
    struct buf out = {0};
    struct slice before;
    bool has_changed = false;
    const char *rest = text;
    for (struct slice name; template_next(&rest, &before, &name);) {
        buf_append(&out, before);
        if (template_put_label(&out, shader, number, name))
            has_changed = true;
        else
            buf_printf(&out, "{%.*s}", SLICE_FORMAT(name));
    }
    buf_append(&out, before);
    const char *expanded = has_changed ? arena_copy(arena, buf_slice(&out)).data : text;
    buf_close(&out);
    return expanded;
}
