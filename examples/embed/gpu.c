#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define CHECK(call) check((call), #call)

struct gpu {
    VkInstance instance;
    VkPhysicalDevice hardware;
    VkDevice device;
    VkBuffer buffers[GPU_TENSOR_COUNT];
    VkDeviceMemory memories[GPU_TENSOR_COUNT];
    void *mapped[GPU_TENSOR_COUNT];
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

static void check(VkResult result, const char *call)
{
    if (result < VK_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", call, (int)result);
        exit(EXIT_FAILURE);
    }
}

static void open_device(struct gpu *gpu)
{
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &gpu->instance));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->hardware));
    check(count > 0 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED, "finding a device");
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue};
    CHECK(vkCreateDevice(gpu->hardware, &device, NULL, &gpu->device));
}

/* Vulkan promises that every buffer has such a type. */
static uint32_t shared_memory_type(const struct gpu *gpu, uint32_t allowed)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->hardware, &memory);
    uint32_t type = 0;
    while ((allowed >> type & 1) == 0 ||
           (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
        type++;
    return type;
}

static void upload(struct gpu *gpu, uint32_t binding, struct gpu_tensor tensor)
{
    const VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = tensor.size,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CHECK(vkCreateBuffer(gpu->device, &buffer, NULL, &gpu->buffers[binding]));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, gpu->buffers[binding], &needs);
    const VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = needs.size,
                                         .memoryTypeIndex =
                                             shared_memory_type(gpu, needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(gpu->device, &memory, NULL, &gpu->memories[binding]));
    CHECK(vkBindBufferMemory(gpu->device, gpu->buffers[binding], gpu->memories[binding], 0));
    CHECK(vkMapMemory(gpu->device, gpu->memories[binding], 0, VK_WHOLE_SIZE, 0,
                      &gpu->mapped[binding]));
    memcpy(gpu->mapped[binding], tensor.data, tensor.size);
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = gpu->set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &(VkDescriptorBufferInfo){gpu->buffers[binding], 0, VK_WHOLE_SIZE},
    };
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

static void make_descriptors(struct gpu *gpu)
{
    VkDescriptorSetLayoutBinding bindings[GPU_TENSOR_COUNT];
    for (uint32_t i = 0; i < GPU_TENSOR_COUNT; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = GPU_TENSOR_COUNT,
        .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &layout, NULL, &gpu->set_layout));
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GPU_TENSOR_COUNT};
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1,
                                             .poolSizeCount = 1,
                                             .pPoolSizes = &size};
    CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &gpu->set_pool));
    const VkDescriptorSetAllocateInfo set = {.sType =
                                                 VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = gpu->set_pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &gpu->set_layout};
    CHECK(vkAllocateDescriptorSets(gpu->device, &set, &gpu->set));
}

static void make_pipeline(struct gpu *gpu, const struct gpu_job *job)
{
    const VkPushConstantRange shape = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof job->shape};
    const VkPipelineLayoutCreateInfo layout = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &gpu->set_layout,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &shape};
    CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout));
    VkShaderModule module = VK_NULL_HANDLE;
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = job->code_size,
                                           .pCode = job->code};
    CHECK(vkCreateShaderModule(gpu->device, &code, NULL, &module));
    const VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main"},
        .layout = gpu->layout,
    };
    CHECK(
        vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &gpu->pipeline));
    vkDestroyShaderModule(gpu->device, module, NULL);
}

static void dispatch(const struct gpu *gpu, const struct gpu_job *job)
{
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(gpu->device, &pool_info, NULL, &pool));
    const VkCommandBufferAllocateInfo one = {.sType =
                                                 VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool,
                                             .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(gpu->device, &one, &commands));
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->layout, 0, 1, &gpu->set,
                            0, NULL);
    vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof job->shape,
                       job->shape);
    vkCmdDispatch(commands, job->groups[0], job->groups[1], 1);
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &to_host, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(gpu->device, 0, 0, &queue);
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(gpu->device, pool, NULL);
}

void gpu_run(const struct gpu_job *job)
{
    struct gpu gpu = {0};
    open_device(&gpu);
    make_descriptors(&gpu);
    for (uint32_t i = 0; i < GPU_TENSOR_COUNT; i++)
        upload(&gpu, i, job->tensors[i]);
    make_pipeline(&gpu, job);
    dispatch(&gpu, job);

    for (uint32_t i = 0; i < GPU_TENSOR_COUNT; i++) {
        memcpy(job->tensors[i].data, gpu.mapped[i], job->tensors[i].size);
        vkDestroyBuffer(gpu.device, gpu.buffers[i], NULL);
        vkFreeMemory(gpu.device, gpu.memories[i], NULL);
    }
    vkDestroyPipeline(gpu.device, gpu.pipeline, NULL);
    vkDestroyPipelineLayout(gpu.device, gpu.layout, NULL);
    vkDestroyDescriptorPool(gpu.device, gpu.set_pool, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, gpu.set_layout, NULL);
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
}
