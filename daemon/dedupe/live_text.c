#include "daemon/dedupe/live_text.h"

#include "proto/base/mem.h"

#include <string.h>

enum {
    MAX_DEPTH = 60, /* of includes, and of conditions; glslang allows 64 of those, skipped or not */
    MAX_STEPS = 500000,
    MAX_TEXT_SIZE = 16 << 20,
};

/* No file's text has these bytes, so they delimit it. */
enum marker { MARKER_ENTER = 1, MARKER_LEAVE, MARKER_SKIPPED };

/* An #if that is open. */
struct open_condition {
    enum truth outer;     /* whether the text around the #if is read */
    enum truth was_taken; /* whether one of its branches so far is read, given that the #if is */
};

/* One pass through one file. */
struct file_pass {
    uint32_t file;
    enum truth is_read; /* whether the compiler reads the text at this point */
    struct open_condition open[MAX_DEPTH];
    size_t open_count;
};

static void add_file(struct live_text *live, uint32_t file, enum truth is_read);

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

static void take_branch(struct live_text *live, struct file_pass *pass, const struct item *item)
{
    struct open_condition *open = &pass->open[pass->open_count - 1];
    add_item_text(live, item, open->outer);
    enum truth holds = TRUTH_YES;
    if (item->kind != ITEM_ELSE && open->outer != TRUTH_NO && open->was_taken != TRUTH_YES) {
        macros_use(live->macros, &item->words);
        holds = condition_evaluate(live->macros, &item->terms);
    }
    const enum truth is_taken = MIN_OF(holds, opposite(open->was_taken));
    pass->is_read = MIN_OF(open->outer, is_taken);
    open->was_taken = MAX_OF(open->was_taken, holds);
}

static void take_include(struct live_text *live, const struct file_pass *pass,
                         const struct item *item)
{
    uint32_t header = 0;
    const enum header_status status =
        language_find_header(live->request, pass->file, item->header, item->is_angled, &header);
    live->has_odd_path |= strstr(item->header, "./") != NULL ||
                          strstr(item->header, "//") != NULL || strchr(item->header, '\\') != NULL;
    const enum truth is_skipped =
        MIN_OF(live->is_once[header], live->has_odd_path ? TRUTH_MAYBE : TRUTH_YES);
    /* A missing header needs no care: if the compiler reaches that #include, the compile fails. */
    if (status == HEADER_FOUND && header > 0)
        add_file(live, header, MIN_OF(pass->is_read, opposite(is_skipped)));
    else if (status != HEADER_MISSING)
        live->refusal = "it is not clear which file an #include reads";
}

/* Slang does not obey a directive within the arguments of a macro. */
static void check_open_calls(struct live_text *live, const struct item *item)
{
    for (size_t i = 0; i < item->open_calls.count; i++) {
        struct word *name = item->open_calls.items[i];
        if (macros_state(live->macros, name) != MACRO_UNDEFINED)
            live->refusal = "a directive lies within the arguments of a macro";
    }
}

static void take_read_item(struct live_text *live, const struct file_pass *pass,
                           const struct item *item)
{
    if (item->kind == ITEM_TEXT) {
        macros_use(live->macros, &item->words);
        check_open_calls(live, item);
    } else if (item->kind == ITEM_DEFINE || item->kind == ITEM_UNDEF) {
        macros_apply(live->macros, item, pass->is_read == TRUTH_YES);
    } else if (item->kind == ITEM_INCLUDE) {
        take_include(live, pass, item);
    } else if (item->kind == ITEM_UNSUPPORTED) {
        live->refusal = "the effect of a directive is not known";
    } else if (live->macros->language->honours_pragma_once) {
        live->is_once[pass->file] = MAX_OF(live->is_once[pass->file], pass->is_read);
    }
}

static void take_item(struct live_text *live, struct file_pass *pass, const struct item *item)
{
    if (item->kind == ITEM_IF && ++live->condition_depth > MAX_DEPTH) {
        live->refusal = "conditions are nested too deeply";
    } else if (item->kind == ITEM_IF) {
        pass->open[pass->open_count++] = (struct open_condition){pass->is_read, TRUTH_NO};
        take_branch(live, pass, item);
    } else if (item->kind == ITEM_ELIF || item->kind == ITEM_ELSE) {
        take_branch(live, pass, item);
    } else if (item->kind == ITEM_ENDIF) {
        live->condition_depth--;
        pass->is_read = pass->open[--pass->open_count].outer;
        add_item_text(live, item, pass->is_read);
    } else {
        add_item_text(live, item, pass->is_read);
        if (pass->is_read != TRUTH_NO)
            take_read_item(live, pass, item);
    }
}

static void add_file(struct live_text *live, uint32_t file, enum truth is_read)
{
    if (is_read == TRUTH_NO)
        return;
    const struct outline *outline = live_text_outline(live, file);
    live->refusal = outline->refusal;
    live->step_count += outline->items.count + 1;
    if (++live->include_depth > MAX_DEPTH || live->step_count > MAX_STEPS ||
        live->text.size > MAX_TEXT_SIZE)
        live->refusal = "the includes are too many or too deep";
    live->is_entered[file] = MAX_OF(live->is_entered[file], is_read);
    buf_putc(&live->text, MARKER_ENTER);
    wire_put_number(&live->text, file);
    wire_put_number(&live->text, outline->has_bom);
    struct file_pass pass = {.file = file, .is_read = is_read};
    for (size_t i = 0; i < outline->items.count && live->refusal == NULL; i++)
        take_item(live, &pass, &outline->items.items[i]);
    buf_putc(&live->text, MARKER_LEAVE);
    live->include_depth--;
}

void live_text_add_unit(struct live_text *live, uint32_t file)
{
    live->is_once = ARENA_NEW(live->arena, enum truth, live->request->files.count);
    add_file(live, file, TRUTH_YES);
}
