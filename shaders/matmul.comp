#version 450
// c = activate(a * b), a tile at a time through shared memory.

#include "include/tensors.glsl"
#include "include/activation.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

shared float tile_a[TILE][TILE];
shared float tile_b[TILE][TILE];

float load_b(uint k, uint column)
{
#ifdef TRANSPOSED
    return LOAD(b[column * shape.depth + k]);
#else
    return LOAD(b[k * shape.columns + column]);
#endif
}

void main()
{
    const uvec2 at = gl_GlobalInvocationID.xy;
    const uvec2 lane = gl_LocalInvocationID.xy;
    float sum = 0.0;
    for (uint start = 0; start < shape.depth; start += TILE) {
        const uvec2 k = start + lane;
        tile_a[lane.y][lane.x] =
            at.y < shape.rows && k.x < shape.depth ? LOAD(a[at.y * shape.depth + k.x]) : 0.0;
        tile_b[lane.y][lane.x] = at.x < shape.columns && k.y < shape.depth ? load_b(k.y, at.x) : 0.0;
        barrier();
        for (uint i = 0; i < TILE; i++)
            sum += tile_a[lane.y][i] * tile_b[i][lane.x];
        barrier();
    }
    if (at.y < shape.rows && at.x < shape.columns)
        c[at.y * shape.columns + at.x] = STORE(activate(sum));
}
