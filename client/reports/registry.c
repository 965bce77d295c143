#include "client/reports/registry.h"

#include "client/reports/sdk.h"
#include "proto/base/mem.h"
#include "proto/platform/file.h"

#include <expat.h>
#include <string.h>

enum { MAX_FILE_SIZE = 256 << 20 };

struct reader {
    struct registry *registry;
    const char *subject;
};

static const char *attribute(struct arena *arena, const XML_Char **attributes, const char *name)
{
    for (; attributes[0] != NULL; attributes += 2) {
        if (text_equal(attributes[0], name))
            return arena_text(arena, attributes[1]);
    }
    return NULL;
}

/* VK_VERSION_1_2 and VK_API_VERSION_1_2 are both "1.2". */
static const char *plain_version(struct arena *arena, const char *name)
{
    const size_t size = name != NULL ? strlen(name) : 0;
    return size >= 3 ? arena_printf(arena, "%c.%c", name[size - 3], name[size - 1]) : NULL;
}

static struct enabler read_enabler(struct arena *arena, const char *subject,
                                   const XML_Char **attributes)
{
    struct enabler enabler = {
        .subject = subject,
        .version = plain_version(arena, attribute(arena, attributes, "version")),
        .extension = attribute(arena, attributes, "extension"),
        .requires = attribute(arena, attributes, "requires"),
    };
    const char *structure = attribute(arena, attributes, "struct");
    const char *feature = attribute(arena, attributes, "feature");
    const char *property = attribute(arena, attributes, "property");
    const char *member = attribute(arena, attributes, "member");
    const char *value = attribute(arena, attributes, "value");
    if (structure != NULL && feature != NULL)
        enabler.feature = arena_printf(arena, "%s.%s", structure, feature);
    if (property != NULL && member != NULL && value != NULL)
        enabler.property = arena_printf(arena, "%s.%s has %s", property, member, value);
    return enabler;
}

static void on_element(void *context, const XML_Char *name, const XML_Char **attributes)
{
    struct reader *reader = context;
    struct arena *arena = &reader->registry->arena;
    if (!text_equal(name, "enable"))
        reader->subject =
            text_after(name, "spirv") != NULL ? attribute(arena, attributes, "name") : NULL;
    else if (reader->subject != NULL)
        VEC_PUSH(arena, &reader->registry->enablers,
                 read_enabler(arena, reader->subject, attributes));
}

/* The Vulkan SDK for Windows has a folder of its own for SPIRV-Headers. */
static void load_grammar(struct registry *registry)
{
    static const char *const names[] = {"include/spirv/unified1/spirv.core.grammar.json",
                                        "Include/spirv-headers/spirv.core.grammar.json"};
    const struct strings choices = strings_over(names, COUNT_OF(names));
    const char *path = sdk_find_any(&registry->arena, &choices);
    struct slice text;
    if (path != NULL && file_read(&registry->arena, path, MAX_FILE_SIZE, &text) == 0)
        registry->grammar = json_loadb(text.data, text.size, 0, NULL);
    registry->grammar_path = registry->grammar != NULL ? path : NULL;
}

void registry_init(struct registry *registry)
{
    *registry = (struct registry){0};
    load_grammar(registry);
    const char *path = sdk_find(&registry->arena, "share/vulkan/registry/vk.xml");
    struct slice text;
    if (path == NULL || file_read(&registry->arena, path, MAX_FILE_SIZE, &text) != 0)
        return;
    struct reader reader = {.registry = registry};
    XML_Parser parser = mem_check(XML_ParserCreate(NULL));
    XML_SetUserData(parser, &reader);
    XML_SetStartElementHandler(parser, on_element);
    if (XML_Parse(parser, text.data, (int)text.size, XML_TRUE) == XML_STATUS_OK)
        registry->path = path;
    XML_ParserFree(parser);
}

void registry_close(struct registry *registry)
{
    json_decref(registry->grammar);
    arena_close(&registry->arena);
}

static const json_t *enumerants_of(const struct registry *registry, const char *kind)
{
    const json_t *kinds = json_object_get(registry->grammar, "operand_kinds");
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const char *name = json_get_text(json_array_get(kinds, i), "kind");
        if (name != NULL && text_equal(name, kind))
            return json_object_get(json_array_get(kinds, i), "enumerants");
    }
    return NULL;
}

struct strings registry_names(struct registry *registry, const char *kind, uint32_t value)
{
    struct strings names = {0};
    const json_t *enumerants = enumerants_of(registry, kind);
    for (size_t i = 0; i < json_array_size(enumerants); i++) {
        const json_t *enumerant = json_array_get(enumerants, i);
        const json_t *aliases = json_object_get(enumerant, "aliases");
        if (json_get_count(enumerant, "value") != value ||
            json_get_text(enumerant, "enumerant") == NULL)
            continue;
        VEC_PUSH(&registry->arena, &names, json_get_text(enumerant, "enumerant"));
        for (size_t j = 0; j < json_array_size(aliases); j++) {
            if (json_string_value(json_array_get(aliases, j)) != NULL)
                VEC_PUSH(&registry->arena, &names, json_string_value(json_array_get(aliases, j)));
        }
    }
    return names;
}
