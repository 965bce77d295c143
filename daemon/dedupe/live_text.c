#include "daemon/dedupe/live_text.h"

#include "proto/base/mem.h"

#include <string.h>

enum {
    /*
     * The deepest nesting of includes, and of #if blocks. glslang allows 64 nested #if blocks, and
     * counts skipped ones too.
     */
    MAX_DEPTH = 60,
    MAX_STEPS = 500000,
    MAX_TEXT_SIZE = 16 << 20,
};

/* Delimiters in the live text. They are control characters, which no accepted file contains. */
enum marker { MARKER_ENTER = 1, MARKER_LEAVE, MARKER_SKIPPED };

/* An #if whose #endif has not been reached yet. */
struct open_condition {
    enum truth outer;     /* whether the text around the #if is read */
    enum truth was_taken; /* whether an earlier branch was taken, assuming that the #if is read */
};

/* A file that is being read. */
struct open_file {
    uint32_t index;
    const struct outline *outline;
    size_t next_item;
    enum truth outer; /* whether the #include that led to the file is read */
};

/* The state of one pass through a translation unit: a file and all that it includes. */
struct unit {
    enum truth is_read;  /* whether the compiler reads the text at this point */
    enum truth *is_once; /* for each file: whether the compiler has passed its #pragma once */
    /*
     * An #include has had "./", "//" or a backslash in its path, so DXC may not recognize a file
     * that has #pragma once.
     */
    bool has_odd_path;
    struct open_file files[MAX_DEPTH];
    size_t file_count;
    struct open_condition conditions[MAX_DEPTH];
    size_t condition_count;
};

static enum truth opposite(enum truth truth)
{
    return (enum truth)(TRUTH_YES - truth);
}

const struct outline *live_text_outline(const struct live_text *live, uint32_t file)
{
    const struct content *content = live->request->files.items[file].content;
    return outline_cache_get(live->outlines, content->bytes, content->hash);
}

static void add_item_text(struct live_text *live, const struct item *item, enum truth is_read)
{
    if (is_read != TRUTH_NO) {
        buf_append(&live->text, item->text);
    } else if (item->oddities.size > 0) {
        buf_putc(&live->text, MARKER_SKIPPED);
        wire_put_bytes(&live->text, item->oddities);
    }
}

static void take_branch(struct live_text *live, struct unit *unit, const struct item *item)
{
    struct open_condition *open = &unit->conditions[unit->condition_count - 1];
    add_item_text(live, item, open->outer);
    enum truth holds = TRUTH_YES;
    if (item->kind != ITEM_ELSE && open->outer != TRUTH_NO && open->was_taken != TRUTH_YES) {
        macros_use(live->macros, &item->words);
        holds = condition_evaluate(live->macros, &item->terms);
    }
    const enum truth is_taken = MIN_OF(holds, opposite(open->was_taken));
    unit->is_read = MIN_OF(open->outer, is_taken);
    open->was_taken = MAX_OF(open->was_taken, holds);
}

static void enter_file(struct live_text *live, struct unit *unit, uint32_t index,
                       enum truth is_read)
{
    const struct outline *outline = live_text_outline(live, index);
    live->refusal = outline->refusal;
    live->step_count += outline->items.count + 1;
    if (unit->file_count == MAX_DEPTH || live->step_count > MAX_STEPS ||
        live->text.size > MAX_TEXT_SIZE) {
        live->refusal = "the includes are too many or too deep";
        return;
    }
    unit->files[unit->file_count++] = (struct open_file){index, outline, 0, unit->is_read};
    unit->is_read = is_read;
    live->is_entered[index] = MAX_OF(live->is_entered[index], is_read);
    buf_putc(&live->text, MARKER_ENTER);
    wire_put_number(&live->text, index);
    wire_put_number(&live->text, outline->has_bom);
}

static uint32_t current_file(const struct unit *unit)
{
    return unit->files[unit->file_count - 1].index;
}

static void take_include(struct live_text *live, struct unit *unit, const struct item *item)
{
    uint32_t header = 0;
    const enum header_status status = language_find_header(live->request, current_file(unit),
                                                           item->header, item->is_angled, &header);
    /*
     * Ignore a missing header. If the compiler reaches this #include, the compile fails, and a
     * failure is never shared.
     */
    if (status == HEADER_MISSING)
        return;
    if (status == HEADER_UNCLEAR || header == 0) {
        live->refusal = "it is not clear which file an #include reads";
        return;
    }
    unit->has_odd_path |= strstr(item->header, "./") != NULL ||
                          strstr(item->header, "//") != NULL || strchr(item->header, '\\') != NULL;
    const enum truth is_skipped =
        MIN_OF(unit->is_once[header], unit->has_odd_path ? TRUTH_MAYBE : TRUTH_YES);
    if (is_skipped != TRUTH_YES)
        enter_file(live, unit, header, MIN_OF(unit->is_read, opposite(is_skipped)));
}

/*
 * Refuses the request if the text ends within what may be a macro call, because Slang does not obey
 * a directive within the arguments of a macro.
 */
static void check_open_calls(struct live_text *live, const struct item *item)
{
    for (size_t i = 0; i < item->open_calls.count; i++) {
        struct word *name = item->open_calls.items[i];
        if (macros_state(live->macros, name) != MACRO_UNDEFINED)
            live->refusal = "a directive lies within the arguments of a macro";
    }
}

static void take_read_item(struct live_text *live, struct unit *unit, const struct item *item)
{
    if (item->kind == ITEM_TEXT) {
        macros_use(live->macros, &item->words);
        check_open_calls(live, item);
    } else if (item->kind == ITEM_DEFINE || item->kind == ITEM_UNDEF) {
        macros_apply(live->macros, item, unit->is_read == TRUTH_YES);
    } else if (item->kind == ITEM_INCLUDE) {
        take_include(live, unit, item);
    } else if (item->kind == ITEM_UNSUPPORTED) {
        live->refusal = "the effect of a directive is not known";
    } else if (live->macros->language->honours_pragma_once) {
        enum truth *is_once = &unit->is_once[current_file(unit)];
        *is_once = MAX_OF(*is_once, unit->is_read);
    }
}

/* An outline's #if and #endif directives are balanced, so `conditions` cannot underflow. */
static void take_item(struct live_text *live, struct unit *unit, const struct item *item)
{
    if (item->kind == ITEM_IF && unit->condition_count == MAX_DEPTH) {
        live->refusal = "conditions are nested too deeply";
    } else if (item->kind == ITEM_IF) {
        unit->conditions[unit->condition_count++] =
            (struct open_condition){unit->is_read, TRUTH_NO};
        take_branch(live, unit, item);
    } else if (item->kind == ITEM_ELIF || item->kind == ITEM_ELSE) {
        take_branch(live, unit, item);
    } else if (item->kind == ITEM_ENDIF) {
        unit->is_read = unit->conditions[--unit->condition_count].outer;
        add_item_text(live, item, unit->is_read);
    } else {
        add_item_text(live, item, unit->is_read);
        if (unit->is_read != TRUTH_NO)
            take_read_item(live, unit, item);
    }
}

void live_text_add_unit(struct live_text *live, uint32_t file)
{
    struct unit unit = {.is_once = ARENA_NEW(live->arena, enum truth, live->request->files.count)};
    enter_file(live, &unit, file, TRUTH_YES);
    while (unit.file_count > 0 && live->refusal == NULL) {
        struct open_file *open = &unit.files[unit.file_count - 1];
        if (open->next_item < open->outline->items.count) {
            take_item(live, &unit, &open->outline->items.items[open->next_item++]);
        } else {
            buf_putc(&live->text, MARKER_LEAVE);
            unit.is_read = open->outer;
            unit.file_count--;
        }
    }
}
