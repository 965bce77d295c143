/* Reads 'then': the tools that run on a variant's module after its compile. */
#include "client/compilers/flags.h"
#include "client/sets/manifest/loader.h"
#include "client/variant/dialect_names.h"

#include <string.h>

static void read_tool(struct loader *loader, const struct node *entry, const struct node *node,
                      struct step *step)
{
    struct document *document = &loader->document;
    if (document_is_null(node)) {
        document_fail(document, entry, "the step has no 'tool'");
        return;
    }
    const char *problem = dialect_names_find_tool(
        loader->arena, document_text(document, node, "'tool'"), &step->tool);
    if (problem != NULL)
        document_fail(document, node, "%s", problem);
    else
        loader->manifest->uses[step->tool->dialect] = true;
}

/* If any flag has a brace, the flags are checked later, once they are expanded for a variant. */
static void check_flags(struct loader *loader, const struct step *step,
                        struct attributes *attributes)
{
    struct arena scratch = {0};
    struct strings words = {0};
    const size_t earlier_braces = attributes->brace_count;
    for (size_t i = 0; i < step->flags.count; i++) {
        VEC_PUSH(&scratch, &words,
                 document_text(&loader->document, step->flags.items[i], "a flag"));
        attributes_count_text(attributes, words.items[i]);
    }
    struct compile_flags flags = {.compiler = step->tool};
    const char *problem =
        loader->document.error == NULL && attributes->brace_count == earlier_braces
            ? compile_flags_parse(&flags, &scratch, loader->sources, &words)
            : NULL;
    if (problem != NULL)
        document_fail(&loader->document, step->flags.items[0], "%s", problem);
    arena_close(&scratch);
}

static struct step read_step(struct loader *loader, const struct node *entry,
                             struct attributes *attributes)
{
    static const char *const keys[] = {"tool", "flags", "output", NULL};
    struct document *document = &loader->document;
    const struct members members = document_record(document, entry, "a step of 'then'", keys);
    struct step step = {.node = entry, .output = members_find(&members, "output")};
    document_charge(document, entry, 2 * sizeof step);
    attributes->size += sizeof step;
    read_tool(loader, entry, members_find(&members, "tool"), &step);
    step.flags = document_list(document, members_find(&members, "flags"), "'flags'");
    check_flags(loader, &step, attributes);
    if (step.output != NULL) {
        attributes_count_text(attributes, document_text(document, step.output, "'output'"));
        if (document_is_null(step.output))
            document_fail(document, step.output, "'output' names no file");
    } else if (step.tool != NULL && step.tool->dialect != DIALECT_SPIRV_OPT) {
        document_fail(document, entry,
                      "%s makes no module, so its step needs an 'output', such as \"{name}.metal\"",
                      dialect_rules(step.tool->dialect)->name);
    }
    return step;
}

void steps_read(struct loader *loader, const struct node *node, struct attributes *attributes)
{
    const struct nodes entries = document_list(&loader->document, node, "'then'");
    for (size_t i = 0; i < entries.count && loader->document.error == NULL; i++) {
        const struct step step = read_step(loader, entries.items[i], attributes);
        VEC_PUSH(loader->arena, &attributes->steps, step);
    }
}
