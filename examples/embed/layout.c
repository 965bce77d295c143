#include "layout.h"

static VkResult create_set(VkDevice device, const struct kernels_reflection *reflection,
                           uint32_t set, VkDescriptorSetLayout *created)
{
    VkDescriptorSetLayoutBinding bindings[LAYOUT_MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (uint32_t i = 0; i < reflection->descriptor_count; i++) {
        const struct kernels_descriptor *descriptor = &reflection->descriptors[i];
        if (descriptor->set != set)
            continue;
        /*
         * Reflection cannot give the length of an array without a fixed size, so this example
         * refuses one.
         */
        if (descriptor->count == 0 || descriptor->count == KERNELS_UNKNOWN ||
            info.bindingCount == LAYOUT_MAX_BINDINGS)
            return VK_ERROR_FEATURE_NOT_PRESENT;
        bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
            .binding = descriptor->binding,
            .descriptorType = (VkDescriptorType)descriptor->type,
            .descriptorCount = descriptor->count,
            .stageFlags = reflection->stages,
        };
    }
    return vkCreateDescriptorSetLayout(device, &info, NULL, created);
}

VkResult layout_create(struct layout *layout, VkDevice device,
                       const struct kernels_reflection *reflection)
{
    *layout = (struct layout){.push_constants.stageFlags = reflection->stages};
    if (reflection->push_constant_count > 0) {
        layout->push_constants.offset = reflection->push_constants[0].offset;
        layout->push_constants.size = reflection->push_constants[0].size;
    }
    /* The descriptors are sorted, so the last one has the highest set. */
    const uint32_t count = reflection->descriptor_count;
    const uint32_t last_set = count > 0 ? reflection->descriptors[count - 1].set : 0;
    if (last_set >= LAYOUT_MAX_SETS)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    for (; layout->set_count <= last_set; layout->set_count++) {
        const uint32_t set = layout->set_count;
        const VkResult result = create_set(device, reflection, set, &layout->sets[set]);
        if (result != VK_SUCCESS)
            return result;
    }
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = layout->set_count,
        .pSetLayouts = layout->sets,
        .pushConstantRangeCount = layout->push_constants.size > 0 ? 1 : 0,
        .pPushConstantRanges = &layout->push_constants,
    };
    return vkCreatePipelineLayout(device, &info, NULL, &layout->pipeline);
}

void layout_destroy(struct layout *layout, VkDevice device)
{
    vkDestroyPipelineLayout(device, layout->pipeline, NULL);
    for (uint32_t set = 0; set < layout->set_count; set++)
        vkDestroyDescriptorSetLayout(device, layout->sets[set], NULL);
}
