/* Implements `shaderd-client inspect`. */
#include "client/commands.h"
#include "client/exec/validate.h"
#include "client/reports/reflection.h"
#include "client/reports/registry.h"
#include "client/reports/render.h"
#include "proto/glslc_options.h"
#include "proto/platform/file.h"
#include "proto/spirv.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct inspection {
    struct registry registry;
    struct arena *arena;
    json_t *report;
    const char *vulkan_version;
    struct strings capabilities;
    struct strings extensions;
    struct strings features;
    bool has_unknown_capability;
};

static const char *vulkan_version_for(uint32_t spirv_version)
{
    if (spirv_version <= 0x10000)
        return "1.0";
    if (spirv_version <= 0x10300)
        return "1.1";
    return spirv_version <= 0x10500 ? "1.2" : "1.3";
}

static const char *describe(struct arena *arena, const struct enabler *enabler)
{
    if (enabler->version != NULL)
        return arena_printf(arena, "Vulkan %s", enabler->version);
    if (enabler->extension != NULL)
        return enabler->extension;
    const char *what = enabler->feature != NULL ? enabler->feature : enabler->property;
    return arena_printf(arena, "%s (%s)", what != NULL ? what : "",
                        enabler->requires != NULL ? enabler->requires : "core");
}

/*
 * Reports every way to enable one capability or SPIR-V extension, whose aliases are `names`. The
 * summary lists get only the first feature that enables it, or else the first Vulkan extension.
 */
static void add_requirement(struct inspection *inspection, const struct strings *names)
{
    struct arena *arena = inspection->arena;
    struct strings ways = {0};
    struct enabler first = {0};
    bool is_core = false;
    for (size_t i = 0; i < inspection->registry.enablers.count; i++) {
        const struct enabler *enabler = &inspection->registry.enablers.items[i];
        if (!strings_contain(names, enabler->subject))
            continue;
        VEC_PUSH(arena, &ways, describe(arena, enabler));
        is_core |=
            enabler->version != NULL && strcmp(enabler->version, inspection->vulkan_version) <= 0;
        first.feature = first.feature != NULL ? first.feature : enabler->feature;
        first.extension = first.extension != NULL ? first.extension : enabler->extension;
    }
    if (is_core)
        return;
    if (first.feature != NULL)
        VEC_PUSH(arena, &inspection->features, strchr(first.feature, '.') + 1);
    else if (first.extension != NULL)
        VEC_PUSH(arena, &inspection->extensions, first.extension);
    json_t *requirement = json_push_object(json_object_get(inspection->report, "requirements"));
    json_put_text(requirement, "name", names->items[0]);
    json_object_set_new(requirement, "any_of", json_from_strings(&ways));
}

static struct strings names_or_number(struct inspection *inspection, const char *kind,
                                      uint32_t value)
{
    struct strings names = registry_names(&inspection->registry, kind, value);
    if (names.count == 0)
        VEC_PUSH(inspection->arena, &names, arena_printf(inspection->arena, "%s %u", kind, value));
    return names;
}

static void add_entry_point(struct inspection *inspection, struct slice operands)
{
    json_t *entry = json_push_object(json_object_get(inspection->report, "entry_points"));
    json_put_bytes(entry, "name", spirv_string(operands, 2));
    json_put_text(entry, "stage",
                  names_or_number(inspection, "ExecutionModel", spirv_word(operands, 0)).items[0]);
}

static void inspect_instruction(struct inspection *inspection, struct spirv_instruction instruction)
{
    struct arena *arena = inspection->arena;
    const uint32_t first_word = spirv_word(instruction.operands, 0);
    if (instruction.opcode == SpvOpCapability) {
        const struct strings names = names_or_number(inspection, "Capability", first_word);
        VEC_PUSH(arena, &inspection->capabilities, names.items[0]);
        inspection->has_unknown_capability |=
            registry_names(&inspection->registry, "Capability", first_word).count == 0;
        add_requirement(inspection, &names);
    } else if (instruction.opcode == SpvOpExtension) {
        const char *name = arena_copy(arena, spirv_string(instruction.operands, 0)).data;
        const struct strings names = strings_over(&name, 1);
        add_requirement(inspection, &names);
    } else if (instruction.opcode == SpvOpEntryPoint) {
        add_entry_point(inspection, instruction.operands);
    }
}

static void put_names(json_t *report, const char *key, struct strings *names)
{
    strings_sort_unique(names);
    json_object_set_new(report, key, json_from_strings(names));
}

/* Returns why the lists of extensions and features may be incomplete, or null. */
static const char *find_warning(const struct inspection *inspection)
{
    if (inspection->registry.path == NULL)
        return "vk.xml cannot be read. Install Vulkan-Headers and SPIRV-Headers, or set "
               "VULKAN_SDK, to see what the module needs.";
    if (inspection->registry.grammar_path == NULL)
        return "spirv.core.grammar.json cannot be read. Install SPIRV-Headers, or set VULKAN_SDK, "
               "to see what the module needs.";
    if (inspection->has_unknown_capability)
        return "The module has a capability that is newer than the installed SPIRV-Headers, so it "
               "may need more than is listed.";
    return NULL;
}

static void report_needs(json_t *report, struct arena *arena, struct slice module)
{
    const uint32_t version = spirv_version(module);
    struct inspection inspection = {
        .arena = arena, .report = report, .vulkan_version = vulkan_version_for(version)};
    registry_init(&inspection.registry);
    json_put_text(report, "spirv_version",
                  arena_printf(arena, "%u.%u", version >> 16, version >> 8 & 0xff));
    json_put_text(report, "vulkan_version", inspection.vulkan_version);
    json_put_text(report, "registry", inspection.registry.path);
    json_put_text(report, "grammar", inspection.registry.grammar_path);
    json_put_array(report, "entry_points");
    json_put_array(report, "requirements");
    struct spirv_instruction instruction;
    for (struct slice rest = spirv_body(module); spirv_next(&rest, &instruction);)
        inspect_instruction(&inspection, instruction);
    put_names(report, "capabilities", &inspection.capabilities);
    put_names(report, "extensions", &inspection.extensions);
    put_names(report, "features", &inspection.features);
    json_put_text(report, "warning", find_warning(&inspection));
    registry_close(&inspection.registry);
}

static void print_names(const char *label, const json_t *names, const char *separator,
                        const char *none)
{
    printf("%-14s%s", label, json_array_size(names) == 0 ? none : "");
    for (size_t i = 0; i < json_array_size(names); i++)
        printf("%s%s", i > 0 ? separator : "", json_string_value(json_array_get(names, i)));
    putchar('\n');
}

static void render(struct arena *arena, const json_t *report)
{
    const json_t *entries = json_object_get(report, "entry_points");
    const json_t *requirements = json_object_get(report, "requirements");
    const char *message = json_get_text(report, "message");
    printf("%-14s%s, for Vulkan %s or later\n", "SPIR-V:", json_get_text(report, "spirv_version"),
           json_get_text(report, "vulkan_version"));
    printf("%-14s%s%s%s\n", "Validity:", json_get_text(report, "validity"),
           message != NULL ? ": " : "", message != NULL ? message : "");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        printf("%-14s%s (%s)\n", "Entry point:", json_get_text(entry, "name"),
               json_get_text(entry, "stage"));
    }
    reflection_print(report);
    print_names("Capabilities:", json_object_get(report, "capabilities"), ", ", "none");
    if (json_get_text(report, "warning") != NULL)
        printf("%-14s%s\n", "Warning:", json_get_text(report, "warning"));
    if (json_get_text(report, "registry") == NULL || json_get_text(report, "grammar") == NULL)
        return;
    print_names("Extensions:", json_object_get(report, "extensions"), ", ", "none");
    print_names("Features:", json_object_get(report, "features"), ", ", "none");
    for (size_t i = 0; i < json_array_size(requirements); i++) {
        const json_t *requirement = json_array_get(requirements, i);
        print_names(arena_printf(arena, "%s needs\n    ", json_get_text(requirement, "name")),
                    json_object_get(requirement, "any_of"), "\n    or ",
                    "something that the installed registry does not know");
    }
}

static int run(const struct cli *cli, struct setup *setup)
{
    struct arena *arena = &setup->settings.arena;
    const char *path = cli->operands.items[0];
    struct strings flags = {0};
    if (cli_has(cli, "--target-env"))
        VEC_PUSH(arena, &flags,
                 arena_printf(arena, "--target-env=%s", cli_value(cli, "--target-env")));
    if (!options_from_flags(&(struct options){0}, arena, &flags))
        return cli_fail(CLI_EXIT_USAGE, "'%s' is no value of --target-env",
                        cli_value(cli, "--target-env"));
    struct slice module;
    const int error = file_read(arena, path, LIMIT_OUTPUT_SIZE, &module);
    if (error != 0)
        return cli_fail(EXIT_FAILURE, "cannot read %s: %s", path, strerror(error));
    if (!spirv_is_well_formed(module))
        return cli_fail(EXIT_FAILURE, "%s is not a SPIR-V module, or is cut short", path);

    const struct result verdict = validate_module(arena, setup, &flags, module);
    const bool is_invalid = verdict.outcome == OUTCOME_INVALID;
    json_t *report = json_object();
    json_put_text(report, "file", path);
    json_put_count(report, "bytes", module.size);
    json_put_text(report, "validity",
                  is_invalid              ? "invalid"
                  : verdict.cause != NULL ? "not validated"
                                          : "valid");
    json_put_text(report, "message", verdict.cause);
    struct reflection reflection = {.setup = setup};
    reflection_add(&reflection, module, report);
    reflection_finish(&reflection);
    report_needs(report, arena, module);
    render_report(report, render, cli_has(cli, "--json"));
    json_decref(report);
    return is_invalid ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const struct cli_option options[] = {
    {"--target-env", "ENV", "validate for this target, as glslc names it"},
    OPTION_JSON,
    OPTIONS_END,
};

const struct command command_inspect = {
    .name = "inspect",
    .brief = "what a module needs of a device, and whether it is valid",
    .syntax = {.usage = "shaderd-client inspect FILE.spv",
               .summary =
                   "Prints a module's entry points, descriptors, push constants, specialization\n"
                   "constants and workgroup size, its validity, and the Vulkan version,\n"
                   "extensions and features that it needs. Exits with 1 if it is invalid.",
               .options = options,
               .examples = "  shaderd-client inspect matmul.spv\n",
               .min_operands = 1,
               .max_operands = 1},
    .run = run,
};
