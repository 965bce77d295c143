#include "client/import/draft_yaml.h"

#include "proto/base/mem.h"

#include <yaml.h>

enum { LINE_WIDTH = 100 };

struct anchor {
    size_t uses;
    const char *name; /* null until the axis has been written */
};

struct writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    struct arena *arena;
    struct table anchors; /* of struct anchor, by an axis's labels and arguments */
    size_t anchor_count;
    const char *unwritable;
};

static int append_output(void *out, unsigned char *bytes, size_t size)
{
    buf_append(out, (struct slice){(const char *)bytes, size});
    return 1;
}

/* Emits `writer->event`. `is_made` is the result of the libyaml call that initialized the event. */
static void emit(struct writer *writer, int is_made)
{
    if (is_made && writer->unwritable == NULL)
        yaml_emitter_emit(&writer->emitter, &writer->event);
    else if (is_made)
        yaml_event_delete(&writer->event);
}

static void put_text(struct writer *writer, const char *text)
{
    static const char *const special[] = {"", "~", "null", "Null", "NULL", "<<"};
    const struct strings needing_quotes = strings_over(special, COUNT_OF(special));
    const int is_made = yaml_scalar_event_initialize(
        &writer->event, NULL, NULL, (const yaml_char_t *)text, -1, true, true,
        strings_contain(&needing_quotes, text) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                               : YAML_ANY_SCALAR_STYLE);
    if (!is_made && writer->unwritable == NULL)
        writer->unwritable = text;
    emit(writer, is_made);
}

static void put_member(struct writer *writer, const char *key, const char *text)
{
    put_text(writer, key);
    put_text(writer, text);
}

static void begin_map(struct writer *writer, const char *anchor, yaml_mapping_style_t style)
{
    emit(writer, yaml_mapping_start_event_initialize(&writer->event, (const yaml_char_t *)anchor,
                                                     NULL, true, style));
}

static void end_map(struct writer *writer)
{
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static void begin_list(struct writer *writer, const char *key, yaml_sequence_style_t style)
{
    put_text(writer, key);
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, true, style));
}

static void end_list(struct writer *writer)
{
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static void put_arguments(struct writer *writer, const struct argument_set *set)
{
    size_t define_count = 0;
    for (size_t i = 0; i < set->count; i++)
        define_count += set->items[i]->define != NULL;
    if (define_count < set->count) {
        begin_list(writer, "flags", YAML_FLOW_SEQUENCE_STYLE);
        for (size_t i = 0; i < set->count; i++) {
            for (size_t j = 0; j < set->items[i]->flags.count; j++)
                put_text(writer, set->items[i]->flags.items[j]);
        }
        end_list(writer);
    }
    if (define_count == 0)
        return;
    put_text(writer, "defines");
    begin_map(writer, NULL, YAML_FLOW_MAPPING_STYLE);
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i]->define != NULL)
            put_member(writer, set->items[i]->define, set->items[i]->value);
    }
    end_map(writer);
}

static struct anchor *anchor_of(struct writer *writer, const struct import_choices *choices)
{
    struct buf key = {0};
    import_choices_put_key(&key, choices);
    struct anchor *anchor = table_get(&writer->anchors, buf_slice(&key));
    if (anchor == NULL)
        table_put(&writer->anchors, buf_slice(&key),
                  anchor = ARENA_NEW(writer->arena, struct anchor, 1));
    buf_close(&key);
    return anchor;
}

static void put_axis(struct writer *writer, const struct draft_axis *axis)
{
    if (axis->is_define) {
        begin_list(writer, axis->name, YAML_FLOW_SEQUENCE_STYLE);
        for (size_t i = 0; i < axis->choices.count; i++)
            put_text(writer, axis->choices.items[i].label);
        end_list(writer);
        return;
    }
    put_text(writer, axis->name);
    struct anchor *anchor = anchor_of(writer, &axis->choices);
    if (anchor->name != NULL) {
        emit(writer,
             yaml_alias_event_initialize(&writer->event, (const yaml_char_t *)anchor->name));
        return;
    }
    if (anchor->uses > 1)
        anchor->name = arena_printf(writer->arena, "%s_%zu", axis->name, ++writer->anchor_count);
    begin_map(writer, anchor->name, YAML_BLOCK_MAPPING_STYLE);
    for (size_t i = 0; i < axis->choices.count; i++) {
        put_text(writer, axis->choices.items[i].label);
        begin_map(writer, NULL, YAML_FLOW_MAPPING_STYLE);
        put_arguments(writer, &axis->choices.items[i].arguments);
        end_map(writer);
    }
    end_map(writer);
}

static void put_sources(struct writer *writer, const struct strings *sources)
{
    if (sources->count == 1) {
        put_member(writer, "source", sources->items[0]);
        return;
    }
    begin_list(writer, "source", YAML_FLOW_SEQUENCE_STYLE);
    for (size_t i = 0; i < sources->count; i++)
        put_text(writer, sources->items[i]);
    end_list(writer);
}

static void put_shader(struct writer *writer, const struct draft_shader *shader)
{
    bool is_short = true; /* every axis is a list or an alias, so flow style will do */
    for (size_t i = 0; i < shader->axes.count; i++) {
        const struct draft_axis *axis = &shader->axes.items[i];
        is_short &= axis->is_define || anchor_of(writer, &axis->choices)->name != NULL;
    }
    const bool has_axes = shader->axes.count > 0;
    begin_map(writer, NULL, has_axes ? YAML_BLOCK_MAPPING_STYLE : YAML_FLOW_MAPPING_STYLE);
    put_sources(writer, &shader->sources);
    if (shader->compiler != NULL)
        put_member(writer, "compiler", shader->compiler);
    put_member(writer, "name", shader->name);
    put_arguments(writer, &shader->arguments);
    if (has_axes) {
        put_text(writer, "axes");
        begin_map(writer, NULL, is_short ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
        for (size_t i = 0; i < shader->axes.count; i++)
            put_axis(writer, &shader->axes.items[i]);
        end_map(writer);
    }
    end_map(writer);
}

const char *draft_yaml_put(struct buf *out, struct arena *arena, const struct draft *draft)
{
    struct writer writer = {.arena = arena};
    for (size_t i = 0; i < draft->shaders.count; i++) {
        for (size_t j = 0; j < draft->shaders.items[i].axes.count; j++)
            anchor_of(&writer, &draft->shaders.items[i].axes.items[j].choices)->uses++;
    }
    yaml_emitter_initialize(&writer.emitter);
    yaml_emitter_set_output(&writer.emitter, append_output, out);
    yaml_emitter_set_unicode(&writer.emitter, true);
    yaml_emitter_set_width(&writer.emitter, LINE_WIDTH);
    emit(&writer, yaml_stream_start_event_initialize(&writer.event, YAML_UTF8_ENCODING));
    emit(&writer, yaml_document_start_event_initialize(&writer.event, NULL, NULL, NULL, true));

    begin_map(&writer, NULL, YAML_BLOCK_MAPPING_STYLE);
    put_member(&writer, "compiler", draft->compiler);
    put_arguments(&writer, &draft->arguments);
    begin_list(&writer, "shaders", YAML_BLOCK_SEQUENCE_STYLE);
    for (size_t i = 0; i < draft->shaders.count; i++)
        put_shader(&writer, &draft->shaders.items[i]);
    end_list(&writer);
    end_map(&writer);

    emit(&writer, yaml_document_end_event_initialize(&writer.event, true));
    emit(&writer, yaml_stream_end_event_initialize(&writer.event));
    yaml_emitter_delete(&writer.emitter);
    table_close(&writer.anchors);
    return writer.unwritable;
}
