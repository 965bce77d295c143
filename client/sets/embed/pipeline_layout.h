/* A module's interface in Vulkan's terms, from the reflector's report of it. */
#pragma once

#include "proto/program/json.h"

/* Stands for a number that the reflector cannot tell, or for which Vulkan has no value. */
#define LAYOUT_UNKNOWN UINT32_MAX

struct layout_binding {
    const char *name;
    uint32_t set;
    uint32_t binding;
    uint32_t type;  /* a VkDescriptorType */
    uint32_t count; /* 0 for an array without a size */
    size_t order;   /* the descriptor's index in the report */
};

struct layout_bindings {
    VEC_FIELDS(struct layout_binding);
};

/* As in a VkPushConstantRange. */
struct layout_range {
    uint32_t offset;
    uint32_t size;
};

/* Returns the value of a JSON integer, or else LAYOUT_UNKNOWN. */
uint32_t layout_number(const json_t *value);

/*
 * Returns the report's descriptors, sorted by set and binding. Declarations that share a binding
 * are merged, because a descriptor set layout lists each binding once.
 */
struct layout_bindings layout_bindings_of(struct arena *arena, const json_t *report);

/* The range that one of the report's blocks of push constants covers. */
struct layout_range layout_range_of(const json_t *block);

/* The VkShaderStageFlagBits of one of the report's entry points; 0 if Vulkan has no such stage. */
uint32_t layout_stage_of(const json_t *entry_point);
