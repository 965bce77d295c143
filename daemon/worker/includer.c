#include "daemon/worker/includer.h"

#include "proto/base/mem.h"

#include <stdlib.h>
#include <string.h>

enum { CHAIN_SHOWN = 12 };

static struct slice include_key(struct includer *includer, uint32_t file, const char *name,
                                bool is_angled)
{
    includer->key.size = 0;
    buf_append(&includer->key, SLICE_OVER(file));
    buf_putc(&includer->key, is_angled ? '<' : '"');
    buf_puts(&includer->key, name);
    return buf_slice(&includer->key);
}

void includer_init(struct includer *includer, struct arena *arena, const struct request *request)
{
    *includer = (struct includer){0};
    walk_init(&includer->walk, arena, request);
    for (uint32_t file = 0; file < request->files.count; file++) {
        for (size_t i = 0; i < request->files.items[file].includes.count; i++) {
            struct include *include = &request->files.items[file].includes.items[i];
            table_put(&includer->includes,
                      include_key(includer, file, include->name, include->is_angled), include);
        }
    }
}

void includer_close(struct includer *includer)
{
    table_close(&includer->includes);
    buf_close(&includer->key);
    table_close(&includer->visit_by_step);
}

static void stop(struct includer *includer, enum outcome outcome, const char *cause)
{
    includer->has_stopped = true;
    result_fail(&includer->stop, outcome, cause);
}

/* Stops with a message that shows the chain of includes, up to the first file that repeats. */
static void stop_at_depth_limit(struct includer *includer)
{
    struct buf cause = {0};
    buf_printf(&cause, "includes nest deeper than the limit of %d:", LIMIT_INCLUDE_DEPTH);
    bool has_repeated = false;
    for (size_t depth = 0; depth < CHAIN_SHOWN && !has_repeated; depth++) {
        const struct visit *visit = &includer->walk.visits.items[includer->open[depth]];
        buf_printf(&cause, " %s ->", visit->spelling);
        for (size_t above = 0; above < depth; above++)
            has_repeated |= includer->walk.visits.items[includer->open[above]].file == visit->file;
    }
    buf_puts(&cause,
             has_repeated ? " ... (#pragma once does nothing; use #ifndef guards)" : " ...");
    stop(includer, OUTCOME_LIMIT, arena_take(includer->walk.arena, &cause).data);
}

static const struct include *find_include(struct includer *includer, uint32_t file,
                                          const char *name, bool is_angled)
{
    const struct include *include =
        table_get(&includer->includes, include_key(includer, file, name, is_angled));
    if (include != NULL || !is_angled)
        return include;
    /* If an include of "name" is not found, glslang asks for it again as <name>. */
    include = table_get(&includer->includes, include_key(includer, file, name, false));
    return include != NULL && include->origin == INCLUDE_MISSING ? include : NULL;
}

/* Follows an include, and returns the index of its visit, or 0 if it leads to no file. */
static uint32_t enter(struct includer *includer, const char *name, bool is_angled, size_t depth)
{
    struct walk *walk = &includer->walk;
    if (depth > LIMIT_INCLUDE_DEPTH) {
        stop_at_depth_limit(includer);
        return 0;
    }
    const uint32_t parent = includer->open[depth - 1];
    const uint32_t file = walk->visits.items[parent].file;
    const struct include *include = find_include(includer, file, name, is_angled);
    if (include == NULL) {
        stop(includer, OUTCOME_NEEDS_INCLUDE, arena_text(walk->arena, name));
        includer->stop.wanted_file = file;
        includer->stop.wanted_is_angled = is_angled;
        return 0;
    }

    const struct include_step step = {
        parent, (uint32_t)(include - walk_file(walk, parent)->includes.items)};
    uint32_t *visit = table_get(&includer->visit_by_step, SLICE_OVER(step));
    if (visit == NULL) {
        visit = ARENA_NEW(walk->arena, uint32_t, 1);
        *visit = walk_follow(walk, step) ? (uint32_t)walk->visits.count - 1 : 0;
        table_put(&includer->visit_by_step, SLICE_OVER(step), visit);
    }
    includer->open[depth] = *visit;
    return *visit;
}

static shaderc_include_result *resolve(void *context, const char *name, int type,
                                       const char *requester, size_t depth)
{
    (void)requester;
    struct includer *includer = context;
    const bool is_refused = includer->has_stopped || name[0] == '\0';
    const uint32_t visit =
        is_refused ? 0 : enter(includer, name, type == shaderc_include_type_standard, depth);

    /*
     * An empty file name tells libshaderc that the include failed, and that the content is an error
     * message. The message here is the same as glslc's.
     */
    const char *spelling = visit != 0 ? includer->walk.visits.items[visit].spelling : "";
    const struct slice content = visit != 0 ? walk_file(&includer->walk, visit)->content->bytes
                                            : SLICE("Cannot find or open include file.");
    shaderc_include_result *answer = MEM_NEW(shaderc_include_result);
    *answer =
        (shaderc_include_result){spelling, strlen(spelling), content.data, content.size, NULL};
    return answer;
}

static void release(void *context, shaderc_include_result *answer)
{
    (void)context;
    free(answer);
}

void includer_attach(struct includer *includer, const struct shaderc_api *api,
                     shaderc_compile_options_t options)
{
    api->compile_options_set_include_callbacks(options, resolve, release, includer);
}
