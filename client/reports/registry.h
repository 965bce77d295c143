/* What Vulkan asks of a device for each SPIR-V capability and extension, from the Khronos files. */
#pragma once

#include "proto/program/json.h"

/* One way to enable something. Members that do not apply are null. */
struct enabler {
    const char *subject; /* the capability or SPIR-V extension */
    const char *version; /* "1.2" */
    const char *extension;
    const char *feature;  /* "VkPhysicalDeviceVulkan12Features.shaderFloat16" */
    const char *property; /* likewise, with its value */
    const char *requires; /* the versions or extensions that have that feature or property */
};

struct registry {
    struct arena arena;
    const char *path; /* of vk.xml; null if it could not be read */
    VEC(struct enabler) enablers;
    json_t *grammar;
};

/* What is not installed is simply not known. */
void registry_init(struct registry *registry);
void registry_close(struct registry *registry);

/* The names of a value of an operand kind, such as "Capability"; none if it is not known. */
struct strings registry_names(struct registry *registry, const char *kind, uint32_t value);
