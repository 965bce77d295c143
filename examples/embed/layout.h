/* A pipeline layout, made from the embedded reflection and nothing else. */
#pragma once

#include "kernels.h"

#include <vulkan/vulkan.h>

enum { LAYOUT_MAX_SETS = 4, LAYOUT_MAX_BINDINGS = 32 };

struct layout {
    VkDescriptorSetLayout sets[LAYOUT_MAX_SETS];
    uint32_t set_count;
    VkPushConstantRange push_constants; /* its size is 0 if the shader has none */
    VkPipelineLayout pipeline;
};

/* Call layout_destroy() afterwards, even if this function fails. */
VkResult layout_create(struct layout *layout, VkDevice device,
                       const struct kernels_reflection *reflection);

void layout_destroy(struct layout *layout, VkDevice device);
