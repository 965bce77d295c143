/* Runs compute kernels on the first Vulkan device. Each function exits with a message on failure.
 */
#pragma once

#include "kernels.h"

enum { GPU_MAX_TENSORS = 8 };

struct gpu;

struct gpu_tensor {
    float *data; /* copied to the device, and back */
    size_t size; /* in bytes */
};

struct gpu_job {
    const struct kernels_shader *kernel; /* its descriptors must be storage buffers in set 0 */
    struct gpu_tensor tensors[GPU_MAX_TENSORS]; /* by binding */
    const void *push_constants;
    uint32_t width; /* in threads, which are rounded up to whole workgroups */
    uint32_t height;
};

struct gpu *gpu_open(void);
void gpu_close(struct gpu *gpu);

/* Runs the job once, and waits for it. */
void gpu_run(const struct gpu *gpu, const struct gpu_job *job);
