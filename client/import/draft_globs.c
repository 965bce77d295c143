#include "client/import/draft_globs.h"

#include "client/sets/manifest/glob.h"
#include "client/sets/manifest/template.h"
#include "proto/base/path.h"
#include "proto/base/utf8.h"
#include "proto/wire.h"

#include <ctype.h>
#include <string.h>

enum { MIN_FILES = 2, MIN_FILES_PER_EXCEPTION = 3 };

/* Shaders that are compiled alike, and whose names follow from their files by the same template. */
struct group {
    const char *root;  /* the folder where {dir} starts, with its slash; or "" */
    const char *start; /* the part of the name before {dir}{stem} */
    const char *end;   /* the part of the name after {dir}{stem}; it may have {ext} */
    VEC(struct draft_shader *) members;
};

struct groups {
    VEC_FIELDS(struct group *);
};

/*
 * Finds `word` in the template `name`, as a whole word outside braces. Returns null if it is
 * absent.
 */
static const char *find_word(const char *name, struct slice word)
{
    const char *rest = name;
    struct slice before;
    struct slice field;
    for (bool has_more = word.size > 0; has_more;) {
        has_more = template_next(&rest, &before, &field);
        for (const char *at; (at = slice_find(before, word)) != NULL;) {
            if ((at == name || ispunct((unsigned char)at[-1])) &&
                (at[word.size] == '\0' || ispunct((unsigned char)at[word.size])))
                return at;
            before = slice_after(before, (size_t)(at - before.data) + 1);
        }
    }
    return NULL;
}

static bool has_axis_named_as_a_file_part(const struct draft_shader *shader)
{
    static const char *const parts[] = {"dir", "stem", "ext"};
    const struct strings names = strings_over(parts, 3);
    for (size_t i = 0; i < shader->axes.count; i++) {
        if (strings_contain(&names, shader->axes.items[i].name))
            return true;
    }
    return false;
}

/*
 * Sets the group's `root`, `start` and `end` from how the shader's name contains its source's path.
 * Returns false if no such template can be made.
 */
static bool generalize(struct group *group, struct arena *arena, const struct draft_shader *shader)
{
    const char *source = shader->sources.items[0];
    const char *extension = path_extension(path_name(source));
    if (extension[0] == '\0' || strpbrk(source, "*?[{!\\") != NULL ||
        has_axis_named_as_a_file_part(shader))
        return false;
    /*
     * {dir}{stem} is the longest tail of the path, without its extension, that occurs in the name.
     */
    struct slice tail = {source, (size_t)(extension - 1 - source)};
    const char *at = NULL;
    for (struct slice folder; tail.size > 0; slice_split(&tail, '/', &folder)) {
        if (tail.data[0] != '/' && (at = find_word(shader->name, tail)) != NULL)
            break;
    }
    if (at == NULL)
        return false;
    const char *end = at + tail.size;
    const char *in_end = find_word(end, slice_of(extension));
    *group = (struct group){
        .root = arena_copy(arena, (struct slice){source, (size_t)(tail.data - source)}).data,
        .start = arena_copy(arena, (struct slice){shader->name, (size_t)(at - shader->name)}).data,
        .end = in_end == NULL ? end
                              : arena_printf(arena, "%.*s{ext}%s", (int)(in_end - end), end,
                                             in_end + strlen(extension)),
    };
    return true;
}

static struct slice key_of(struct arena *arena, const struct group *group,
                           const struct draft_shader *shader)
{
    struct buf key = {0};
    wire_put_text(&key, group->root);
    wire_put_text(&key, group->start);
    wire_put_text(&key, group->end);
    wire_put_text(&key, shader->compiler);
    argument_set_put_key(&key, &shader->arguments);
    for (size_t i = 0; i < shader->axes.count; i++) {
        wire_put_text(&key, shader->axes.items[i].name);
        import_choices_put_key(&key, &shader->axes.items[i].choices);
    }
    return arena_take(arena, &key);
}

static struct groups find_groups(struct draft *draft, struct arena *arena)
{
    struct groups groups = {0};
    struct table by_key = {0};
    for (size_t i = 0; i < draft->shaders.count; i++) {
        struct draft_shader *shader = &draft->shaders.items[i];
        struct group *own = ARENA_NEW(arena, struct group, 1);
        if (!generalize(own, arena, shader))
            continue;
        const struct slice key = key_of(arena, own, shader);
        struct group *group = table_get(&by_key, key);
        if (group == NULL) {
            table_put(&by_key, key, group = own);
            VEC_PUSH(arena, &groups, group);
        }
        VEC_PUSH(arena, &group->members, shader);
    }
    table_close(&by_key);
    return groups;
}

/*
 * Returns the folder of the members' files, with its slash, or null if they are in several folders.
 */
static const char *sole_folder(struct arena *arena, const struct group *group)
{
    const char *first = group->members.items[0]->sources.items[0];
    const struct slice folder = {first, (size_t)(path_name(first) - first)};
    for (size_t i = 1; i < group->members.count; i++) {
        const char *source = group->members.items[i]->sources.items[0];
        if (!slice_equal(folder, (struct slice){source, (size_t)(path_name(source) - source)}))
            return NULL;
    }
    return arena_copy(arena, folder).data;
}

/*
 * Returns a glob for each extension, followed by !PATH for each match that is not in the group.
 * Returns an empty list if the globs do not fit, as when they need too many exceptions.
 */
static struct strings find_globs(struct arena *arena, struct sources *disk,
                                 const struct group *group, const char *folder)
{
    struct strings globs = {0};
    struct table members = {0};
    for (size_t i = 0; i < group->members.count; i++) {
        const char *source = group->members.items[i]->sources.items[0];
        table_add(&members, slice_of(source));
        VEC_PUSH(arena, &globs, arena_printf(arena, "%s*.%s", folder, path_extension(source)));
    }
    strings_sort_unique(&globs);
    struct strings exceptions = {0};
    size_t found = 0;
    bool fits = true;
    for (size_t i = 0; i < globs.count && fits; i++) {
        struct arena scratch = {0};
        const struct glob glob = glob_find(&scratch, disk, "", globs.items[i]);
        fits &= !glob.is_abandoned;
        for (size_t j = 0; j < glob.matches.count && fits; j++) {
            const char *match = glob.matches.items[j];
            const bool is_member = table_get(&members, slice_of(match)) != NULL;
            found += is_member;
            fits &= is_member || (!glob_has_wildcard(match) && utf8_is_valid(slice_of(match)));
            if (!is_member)
                VEC_PUSH(arena, &exceptions, arena_printf(arena, "!%s", match));
            fits &= exceptions.count * MIN_FILES_PER_EXCEPTION <= group->members.count;
        }
        arena_close(&scratch);
    }
    table_close(&members);
    if (!fits || found != group->members.count)
        return (struct strings){0};
    strings_extend(arena, &globs, &exceptions);
    return globs;
}

/*
 * Merges the group into one shader with globs, or returns false if no globs fit. The first member
 * takes the globs, and the other members are left without sources.
 */
static bool merge(struct arena *arena, struct sources *disk, const struct group *group)
{
    if (group->members.count < MIN_FILES)
        return false;
    const char *folder = sole_folder(arena, group);
    const char *searched = folder != NULL ? folder : arena_printf(arena, "%s**/", group->root);
    const struct strings globs = find_globs(arena, disk, group, searched);
    if (globs.count == 0)
        return false;
    for (size_t i = 0; i < group->members.count; i++)
        group->members.items[i]->sources = i == 0 ? globs : (struct strings){0};
    group->members.items[0]->name =
        arena_printf(arena, "%s%s{stem}%s", group->start,
                     folder != NULL ? folder + strlen(group->root) : "{dir}", group->end);
    return true;
}

/* If no glob fits the whole group, one may still fit the members in a single folder. */
static void merge_by_folder(struct arena *arena, struct sources *disk, const struct group *group)
{
    struct groups parts = {0};
    struct table by_folder = {0};
    for (size_t i = 0; i < group->members.count; i++) {
        struct draft_shader *shader = group->members.items[i];
        const struct slice folder = slice_of(path_folder(arena, shader->sources.items[0]));
        struct group *part = table_get(&by_folder, folder);
        if (part == NULL) {
            table_put(&by_folder, folder, part = ARENA_NEW(arena, struct group, 1));
            *part = (struct group){group->root, group->start, group->end, {0}};
            VEC_PUSH(arena, &parts, part);
        }
        VEC_PUSH(arena, &part->members, shader);
    }
    table_close(&by_folder);
    for (size_t i = 0; i < parts.count && parts.count > 1; i++)
        merge(arena, disk, parts.items[i]);
}

void draft_use_globs(struct draft *draft, struct arena *arena)
{
    struct sources disk = {0};
    const struct groups groups = find_groups(draft, arena);
    for (size_t i = 0; i < groups.count; i++) {
        if (!merge(arena, &disk, groups.items[i]))
            merge_by_folder(arena, &disk, groups.items[i]);
    }
    sources_close(&disk);
    size_t kept = 0;
    for (size_t i = 0; i < draft->shaders.count; i++) {
        if (draft->shaders.items[i].sources.count > 0)
            draft->shaders.items[kept++] = draft->shaders.items[i];
    }
    draft->shaders.count = kept;
}
