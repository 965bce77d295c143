/* Multiplies two matrices with an embedded kernel that is picked by its axes, and checks the
 * product. */
#include "gpu.h"
#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 20, COLUMNS = 12, DEPTH = 19 };

int main(void)
{
    static float a[ROWS * DEPTH];
    static float b[DEPTH * COLUMNS];
    static float c[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * DEPTH; i++)
        a[i] = (float)(i % 7 - 3);
    for (int i = 0; i < DEPTH * COLUMNS; i++)
        b[i] = (float)(i % 5 - 1);

    /*
     * A label that is not in the manifest is a C compile error. An excluded combination returns
     * null.
     */
    const struct kernels_shader *kernel =
        kernels_select_matmul(kernels_matmul_type_f32, kernels_matmul_TILE_8,
                              kernels_matmul_b_plain, kernels_matmul_activation_linear);
    if (kernel == NULL)
        return EXIT_FAILURE;
    struct gpu *gpu = gpu_open();
    const struct gpu_job job = {
        .kernel = kernel,
        .tensors = {{a, sizeof a}, {b, sizeof b}, {c, sizeof c}},
        .push_constants = (const uint32_t[]){ROWS, COLUMNS, DEPTH},
        .width = COLUMNS,
        .height = ROWS,
    };
    gpu_run(gpu, &job);
    gpu_close(gpu);

    int right = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        float sum = 0;
        for (int k = 0; k < DEPTH; k++)
            sum += a[i / COLUMNS * DEPTH + k] * b[k * COLUMNS + i % COLUMNS];
        right += c[i] == sum;
    }
    printf("%d of %d numbers are right, with one of %d kernels\n", right, ROWS * COLUMNS,
           KERNELS_COUNT);
    return right == ROWS * COLUMNS ? EXIT_SUCCESS : EXIT_FAILURE;
}
