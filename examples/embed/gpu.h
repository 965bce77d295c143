/* Runs one compute kernel once, on the first Vulkan device. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { GPU_TENSOR_COUNT = 3 };

struct gpu_tensor {
    float *data; /* copied to the device, and back */
    size_t size; /* in bytes */
};

struct gpu_job {
    const uint32_t *code;
    size_t code_size;
    struct gpu_tensor tensors[GPU_TENSOR_COUNT];
    uint32_t shape[3]; /* the push constants */
    uint32_t groups[2];
};

/* Exits with a message if Vulkan fails. */
void gpu_run(const struct gpu_job *job);
