/*
 * Reads from the Khronos registry what a Vulkan device must support for each SPIR-V capability and
 * extension.
 */
#pragma once

#include "proto/program/json.h"

/* One way to enable a capability or extension. Members that do not apply are null. */
struct enabler {
    const char *subject; /* the capability or SPIR-V extension */
    const char *version; /* such as "1.2" */
    const char *extension;
    const char *feature;  /* such as "VkPhysicalDeviceVulkan12Features.shaderFloat16" */
    const char *property; /* a structure and member, as for `feature`, with a value */
    const char *requires; /* the versions or extensions that have that feature or property */
};

struct registry {
    struct arena arena;
    const char *path; /* the path of vk.xml, or null if it could not be read */
    VEC(struct enabler) enablers;
    const char *grammar_path; /* null if the SPIR-V grammar could not be read */
    json_t *grammar;
};

/* Reads vk.xml and the SPIR-V grammar. If a file is not installed, its contents stay unknown. */
void registry_init(struct registry *registry);
void registry_close(struct registry *registry);

/*
 * Returns the names of a value of an operand kind, such as "Capability". The list is empty if the
 * value is not known.
 */
struct strings registry_names(struct registry *registry, const char *kind, uint32_t value);
