#include "gpu.h"

#include "layout.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check((call), #call)

struct gpu {
    VkInstance instance;
    VkPhysicalDevice hardware;
    VkDevice device;
};

/* The Vulkan objects of one run of a job. */
struct run {
    const struct gpu *gpu;
    const struct gpu_job *job;
    VkBuffer buffers[GPU_MAX_TENSORS];
    VkDeviceMemory memories[GPU_MAX_TENSORS];
    void *mapped[GPU_MAX_TENSORS];
    struct layout layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipeline pipeline;
};

static void check(VkResult result, const char *call)
{
    if (result < VK_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", call, (int)result);
        exit(EXIT_FAILURE);
    }
}

struct gpu *gpu_open(void)
{
    struct gpu *gpu = calloc(1, sizeof *gpu);
    check(gpu != NULL ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY, "calloc");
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
    return gpu;
}

void gpu_close(struct gpu *gpu)
{
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
    free(gpu);
}

/*
 * Returns a memory type that is host-visible and coherent. Vulkan guarantees one for every buffer.
 */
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

static void upload(struct run *run, uint32_t binding)
{
    const struct gpu_tensor tensor = run->job->tensors[binding];
    const VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = tensor.size,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CHECK(vkCreateBuffer(run->gpu->device, &buffer, NULL, &run->buffers[binding]));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(run->gpu->device, run->buffers[binding], &needs);
    const VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         .allocationSize = needs.size,
                                         .memoryTypeIndex =
                                             shared_memory_type(run->gpu, needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(run->gpu->device, &memory, NULL, &run->memories[binding]));
    CHECK(vkBindBufferMemory(run->gpu->device, run->buffers[binding], run->memories[binding], 0));
    CHECK(vkMapMemory(run->gpu->device, run->memories[binding], 0, VK_WHOLE_SIZE, 0,
                      &run->mapped[binding]));
    memcpy(run->mapped[binding], tensor.data, tensor.size);
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = run->set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &(VkDescriptorBufferInfo){run->buffers[binding], 0, VK_WHOLE_SIZE},
    };
    vkUpdateDescriptorSets(run->gpu->device, 1, &write, 0, NULL);
}

static void make_descriptor_set(struct run *run)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GPU_MAX_TENSORS};
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1,
                                             .poolSizeCount = 1,
                                             .pPoolSizes = &size};
    CHECK(vkCreateDescriptorPool(run->gpu->device, &pool, NULL, &run->set_pool));
    const VkDescriptorSetAllocateInfo set = {.sType =
                                                 VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = run->set_pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &run->layout.sets[0]};
    CHECK(vkAllocateDescriptorSets(run->gpu->device, &set, &run->set));
}

static void make_pipeline(struct run *run)
{
    const struct kernels_shader *kernel = run->job->kernel;
    VkShaderModule module = VK_NULL_HANDLE;
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = kernel->size,
                                           .pCode = kernel->code};
    CHECK(vkCreateShaderModule(run->gpu->device, &code, NULL, &module));
    const VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = kernel->reflection->entry_points[0].name},
        .layout = run->layout.pipeline,
    };
    CHECK(vkCreateComputePipelines(run->gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL,
                                   &run->pipeline));
    vkDestroyShaderModule(run->gpu->device, module, NULL);
}

static void record(const struct run *run, VkCommandBuffer commands)
{
    const struct gpu_job *job = run->job;
    const VkPushConstantRange *range = &run->layout.push_constants;
    const uint32_t *group = job->kernel->reflection->entry_points[0].workgroup_size;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, run->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, run->layout.pipeline, 0, 1,
                            &run->set, 0, NULL);
    if (range->size > 0)
        vkCmdPushConstants(commands, run->layout.pipeline, range->stageFlags, range->offset,
                           range->size, job->push_constants);
    vkCmdDispatch(commands, (job->width + group[0] - 1) / group[0],
                  (job->height + group[1] - 1) / group[1], 1);
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &to_host, 0, NULL, 0, NULL);
}

static void dispatch(const struct run *run)
{
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(run->gpu->device, &pool_info, NULL, &pool));
    const VkCommandBufferAllocateInfo one = {.sType =
                                                 VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool,
                                             .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(run->gpu->device, &one, &commands));
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    record(run, commands);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(run->gpu->device, 0, 0, &queue);
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(run->gpu->device, pool, NULL);
}

void gpu_run(const struct gpu *gpu, const struct gpu_job *job)
{
    const struct kernels_reflection *reflection = job->kernel->reflection;
    struct run run = {.gpu = gpu, .job = job};
    CHECK(layout_create(&run.layout, gpu->device, reflection));
    make_descriptor_set(&run);
    for (uint32_t i = 0; i < reflection->descriptor_count; i++) {
        const uint32_t binding = reflection->descriptors[i].binding;
        const bool is_given = binding < GPU_MAX_TENSORS && job->tensors[binding].data != NULL;
        check(is_given ? VK_SUCCESS : VK_ERROR_UNKNOWN, "finding a tensor for each binding");
        upload(&run, binding);
    }
    make_pipeline(&run);
    dispatch(&run);

    for (uint32_t i = 0; i < GPU_MAX_TENSORS; i++) {
        if (run.mapped[i] != NULL)
            memcpy(job->tensors[i].data, run.mapped[i], job->tensors[i].size);
        vkDestroyBuffer(gpu->device, run.buffers[i], NULL);
        vkFreeMemory(gpu->device, run.memories[i], NULL);
    }
    vkDestroyPipeline(gpu->device, run.pipeline, NULL);
    vkDestroyDescriptorPool(gpu->device, run.set_pool, NULL);
    layout_destroy(&run.layout, gpu->device);
}
