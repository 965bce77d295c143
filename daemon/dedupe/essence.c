#include "daemon/dedupe/essence.h"

#include "daemon/dedupe/line_reader.h"
#include "daemon/dedupe/live_text.h"
#include "proto/base/mem.h"
#include "proto/key.h"
#include "proto/placeholders.h"

#include <string.h>

enum {
    MAX_SOURCE_SIZE = 8 << 20, /* a larger request would hold up the event loop */
    MAX_UNITS = 500,
};

/* A -D option from the command line, parsed as the equivalent #define. */
struct command_define {
    const struct item *item;
    bool is_exact;    /* `item` has the same macro body that the compiler will use */
    bool is_harmless; /* the define causes no message by itself, so it can be dropped if unread */
};

struct finder {
    const struct request *request;
    struct macros macros;
    struct live_text live;
    struct command_define *defines;
};

/*
 * A request that uses one of these words is not deduplicated. They expand to a path or the time,
 * test whether a file exists, or act as a #pragma.
 */
static const char *const untraceable_words[] = {
    "__FILE__",      "__BASE_FILE__",      "__DATE__", "__TIME__", "__TIMESTAMP__",
    "__has_include", "__has_include_next", "_Pragma",  "__pragma", NULL};

static bool read_define(struct finder *finder, const char *text, struct command_define *define)
{
    struct macros *macros = &finder->macros;
    const size_t head_size = strcspn(text, "=");
    const char *value = text + head_size + (text[head_size] == '=');
    if (!is_word_byte(text[0]) || strpbrk(text, "\r\n") != NULL || strstr(text, "//") != NULL ||
        strstr(text, "/*") != NULL)
        return false;
    const struct slice line =
        slice_of(arena_printf(macros->arena, "#define %.*s %s\n", (int)head_size, text, value));
    const struct outline *outline = outline_cache_get(finder->live.outlines, line, hash_of(line));
    const struct item *item = outline->items.items;
    if (outline->refusal != NULL || outline->items.count != 1 || item->kind != ITEM_DEFINE ||
        (item->name->text.size != head_size && !item->has_parameters))
        return false;
    *define = (struct command_define){
        .item = item,
        .is_exact = item->terms.count > 0,
        .is_harmless = item->oddities.size == 0 && !item->has_hash && !item->has_parameters &&
                       strstr(text, "?\?") == NULL && strstr(item->name->text.data, "__") == NULL,
    };
    return true;
}

static void add_unit(struct finder *finder, uint32_t file)
{
    macros_start_unit(&finder->macros);
    for (size_t i = 0; i < finder->request->defines.count; i++)
        macros_predefine(&finder->macros, finder->defines[i].item, finder->defines[i].is_exact);
    live_text_add_unit(&finder->live, file);
    if (finder->live.refusal == NULL && !macros_settle(&finder->macros))
        finder->live.refusal = "too many names could be formed by pasting";
}

static bool uses_any(struct finder *finder, const char *const *names)
{
    struct macros *macros = &finder->macros;
    while (*names != NULL &&
           !macros_is_used(macros, vocabulary_word(macros->vocabulary, slice_of(*names))))
        names++;
    return *names != NULL;
}

static void use_words_in(struct macros *macros, const char *text)
{
    for (size_t size; *text != '\0'; text += MAX_OF(size, 1)) {
        for (size = 0; is_word_byte(text[size]);)
            size++;
        struct word *word = vocabulary_word(macros->vocabulary, (struct slice){text, size});
        macros_use(macros, &(struct words){&word, 1, 1});
    }
}

/*
 * Returns whether the compile may read other files as modules, through an import or as further
 * sources on the command line. Such a source appears as a candidate with INCLUDE_AS_NAMED.
 */
static bool may_have_modules(struct finder *finder)
{
    const char *const *import_words = finder->macros.language->import_words;
    const struct includes *found = &finder->request->files.items[0].includes;
    for (size_t i = 0; *import_words != NULL && i < found->count; i++) {
        if (found->items[i].origin == INCLUDE_AS_NAMED)
            return true;
    }
    return uses_any(finder, import_words);
}

/*
 * Adds the source as a translation unit. Imports are not resolved, so if the source may import
 * anything, every other file of the request is added as a translation unit too.
 */
static void add_units(struct finder *finder)
{
    struct macros *macros = &finder->macros;
    for (const char *const *name = macros->language->own_reads; *name != NULL; name++)
        use_words_in(macros, *name);
    /* An option may name a macro, as DXC's -rootsig-define does. */
    for (size_t i = 0; i < finder->request->flags.count; i++)
        use_words_in(macros, finder->request->flags.items[i]);
    add_unit(finder, 0);
    if (finder->live.refusal != NULL || !may_have_modules(finder))
        return;
    if (finder->request->files.count > MAX_UNITS)
        finder->live.refusal = "there are too many modules";
    for (uint32_t file = 1; file < finder->request->files.count && finder->live.refusal == NULL;
         file++)
        add_unit(finder, file);
}

static const char *follow_request(struct finder *finder)
{
    const struct request *request = finder->request;
    size_t size = 0;
    for (size_t i = 0; i < request->files.count; i++)
        size += request->files.items[i].content->bytes.size;
    if (size > MAX_SOURCE_SIZE)
        return "the sources are too large";
    for (size_t i = 0; i < request->defines.count; i++) {
        if (!read_define(finder, request->defines.items[i], &finder->defines[i]))
            return "a define is not of the form NAME or NAME=VALUE";
    }
    add_units(finder);
    if (finder->live.refusal != NULL)
        return finder->live.refusal;
    if (finder->macros.opens_call)
        return "a macro leaves a parenthesis open";
    return uses_any(finder, untraceable_words) ? "a macro gives a path or the time" : NULL;
}

static struct slice no_digest(struct content *content)
{
    (void)content;
    return SLICE("");
}

static struct request without_unread_defines(struct finder *finder)
{
    struct request request = *finder->request;
    request.flags = request.defines = (struct strings){0};
    /*
     * Drop the placeholder for the defines from the flags. A command without defines has no such
     * placeholder, but may still be equivalent to this one.
     */
    for (size_t i = 0; i < finder->request->flags.count; i++) {
        const char *flag = finder->request->flags.items[i];
        if (!dialect_rules(request.dialect)->lists_candidates ||
            !text_equal(flag, PLACEHOLDER_DEFINES))
            VEC_PUSH(finder->macros.arena, &request.flags, flag);
    }
    for (size_t i = 0; i < finder->request->defines.count; i++) {
        const struct command_define *define = &finder->defines[i];
        if (!define->is_harmless || macros_is_read(&finder->macros, define->item->name))
            VEC_PUSH(finder->macros.arena, &request.defines, finder->request->defines.items[i]);
    }
    return request;
}

static void put_fields(struct buf *out, struct finder *finder, const char *toolchain)
{
    const struct request request = without_unread_defines(finder);
    key_put_plain(out, &request, toolchain, no_digest);
    buf_putc(out, 'Q');
    wire_put_number(out, ESSENCE_VERSION);
    wire_put_number(out, live_text_outline(&finder->live, 0)->has_leading_version);
    wire_put_bytes(out, buf_slice(&finder->live.text));

    const bool shows_lines = uses_any(finder, (const char *const[]){"__LINE__", NULL});
    for (uint32_t file = 0; file < request.files.count; file++) {
        if (finder->live.is_entered[file] == TRUTH_NO)
            continue;
        const struct outline *outline = live_text_outline(&finder->live, file);
        if (shows_lines || outline->has_odd_comment || (file == 0 && outline->has_hidden_version)) {
            wire_put_number(out, file);
            wire_put_bytes(out, request.files.items[file].content->bytes);
        }
    }
}

const char *essence_find(struct essence *essence, struct outline_cache *cache, struct arena *arena,
                         const struct request *request, const char *toolchain)
{
    const struct language *language = language_of(request->dialect);
    *essence = (struct essence){.is_entered = ARENA_NEW(arena, enum truth, request->files.count)};
    if (request->is_debug || request->command_line != NULL)
        return "the result has debug information";
    if (request->is_scan_partial)
        return "the request may lack a file";
    struct arena scratch = {0};
    struct finder finder = {
        .request = request,
        .live = {.request = request,
                 .outlines = cache,
                 .macros = &finder.macros,
                 .arena = &scratch,
                 .is_entered = essence->is_entered},
        .defines = ARENA_NEW(&scratch, struct command_define, request->defines.count),
    };
    macros_init(&finder.macros, &cache->vocabulary, language, &scratch);
    const char *refusal = language != NULL && language->accepts(request)
                              ? follow_request(&finder)
                              : "an option may make the result depend on the text";
    if (refusal == NULL)
        put_fields(&essence->fields, &finder, toolchain);
    buf_close(&finder.live.text);
    arena_close(&scratch);
    return refusal;
}
