#include "client/build/outputs/embed.h"

#include <ctype.h>

bool embed_name_is_valid(const char *name)
{
    for (const char *at = name; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    }
    return name[0] != '\0' && !isdigit((unsigned char)name[0]);
}

static const char *identifier(struct arena *arena, const char *text, bool is_macro)
{
    struct buf name = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        const int character = *at < 0x80 && isalnum(*at) ? *at : '_';
        buf_putc(&name, (char)(is_macro && islower(character) ? character - 'a' + 'A' : character));
    }
    return arena_take(arena, &name).data;
}

/* Returns the name that has this identifier already, or null. */
static const char *take_identifier(struct table *taken, const char *identifier, const char *name)
{
    const char *owner = table_get(taken, slice_of(identifier));
    table_put(taken, slice_of(identifier), mem_unconst(name));
    return owner;
}

const char *embed_init(struct embed *embed, const char *name, bool is_portable,
                       const struct manifest *manifest, const struct variants *variants)
{
#define CLASH "%s:%zu: '%s' and '%s' would both be %s in C"
    *embed = (struct embed){.name = name, .is_portable = is_portable, .count = variants->count};
    struct arena *arena = &embed->arena;
    embed->macro_prefix = identifier(arena, name, true);
    embed->modules = ARENA_NEW(arena, struct embedded, variants->count);
    struct table taken = {0};
    const char *error = NULL;
    for (size_t i = 0; i < variants->count && error == NULL; i++) {
        const struct variant *variant = &variants->items[i];
        const char *symbol =
            arena_printf(arena, "%s_%s_spv", name, identifier(arena, variant->name, false));
        const char *owner = take_identifier(&taken, symbol, variant->name);
        embed->modules[i] = (struct embedded){.name = variant->name, .symbol = symbol};
        if (owner != NULL)
            error = arena_printf(arena, CLASH, manifest->path, variant->shader->line, owner,
                                 variant->name, symbol);
    }
    for (size_t i = 0; i < manifest->features.count && error == NULL; i++) {
        const struct feature *feature = &manifest->features.items[i];
        const char *macro = arena_printf(arena, "%s_HAS_%s", embed->macro_prefix,
                                         identifier(arena, feature->name, true));
        const char *owner = take_identifier(&taken, macro, feature->name);
        VEC_PUSH(arena, &embed->feature_macros, macro);
        if (owner != NULL)
            error = arena_printf(arena, CLASH, manifest->path, feature->line, owner, feature->name,
                                 macro);
    }
    table_close(&taken);
    return error;
#undef CLASH
}

void embed_close(struct embed *embed)
{
    table_close(&embed->by_content);
    buf_close(&embed->pack);
    arena_close(&embed->arena);
}

void embed_add(struct embed *embed, size_t index, struct slice module)
{
    const struct hash hash = hash_of(module);
    struct embedded *embedded = &embed->modules[index];
    embedded->original = table_get(&embed->by_content, SLICE_OVER(hash));
    embedded->offset = embedded->original != NULL ? embedded->original->offset : embed->pack.size;
    embedded->size = module.size;
    if (embedded->original == NULL) {
        table_put(&embed->by_content, SLICE_OVER(hash), embedded);
        buf_append(&embed->pack, module);
    }
}
