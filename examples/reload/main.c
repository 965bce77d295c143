/* Runs a kernel a few times a second, until it is interrupted, and prints what the kernel gives. */
#include "gpu.h"
#include "kernels.h"

#ifdef MANIFEST
#include "reloader.h"
#endif

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

static volatile sig_atomic_t is_interrupted;

static void note_interruption(int number)
{
    (void)number;
    is_interrupted = 1;
}

static void draw_frame(const struct gpu *gpu, const struct kernels_shader *kernel)
{
    float numbers[] = {1, 2, 3};
    const struct gpu_job job = {
        .kernel = kernel, .tensors = {{numbers, sizeof numbers}}, .width = 3, .height = 1};
    gpu_run(gpu, &job);
    printf("%g %g %g\n", (double)numbers[0], (double)numbers[1], (double)numbers[2]);
    fflush(stdout);
    thrd_sleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
}

int main(void)
{
    static const char *const axes[] = {"sign", "flipped", "WIDTH", "64", NULL};
    const struct kernels_shader *embedded = kernels_select("scale", axes);
    if (embedded == NULL)
        return EXIT_FAILURE;
    /* A reload replaces only the SPIR-V, so after an edit to the bindings, rebuild the program. */
    struct kernels_shader kernel = *embedded;
    struct gpu *gpu = gpu_open();
    signal(SIGINT, note_interruption);
#ifdef MANIFEST
    struct reloader *reloader = reloader_open(MANIFEST, "scale", axes);
#endif
    while (!is_interrupted) {
        draw_frame(gpu, &kernel);
#ifdef MANIFEST
        reloader_poll(reloader, &kernel.code, &kernel.size);
#endif
    }
#ifdef MANIFEST
    reloader_close(reloader);
#endif
    gpu_close(gpu);
    return EXIT_SUCCESS;
}
