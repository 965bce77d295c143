/* Multiplies two matrices with an embedded kernel, and checks the product. */
#include "gpu.h"
#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 20, COLUMNS = 12, DEPTH = 19, TILE = 8 };

int main(void)
{
    static float a[ROWS * DEPTH];
    static float b[DEPTH * COLUMNS];
    static float c[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * DEPTH; i++)
        a[i] = (float)(i % 7 - 3);
    for (int i = 0; i < DEPTH * COLUMNS; i++)
        b[i] = (float)(i % 5 - 1);

    /* By name here. The symbol kernels_matmul_f32_8_plain_linear_spv is the same module. */
    const struct kernels_shader *kernel = kernels_find("matmul_f32_8_plain_linear");
    if (kernel == NULL)
        return EXIT_FAILURE;
    gpu_run(&(struct gpu_job){
        .code = kernel->code,
        .code_size = kernel->size,
        .tensors = {{a, sizeof a}, {b, sizeof b}, {c, sizeof c}},
        .shape = {ROWS, COLUMNS, DEPTH},
        .groups = {(COLUMNS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE},
    });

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
