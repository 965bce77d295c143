// What every kernel binds: two inputs, one output, and their shape.
#ifndef TENSORS_GLSL
#define TENSORS_GLSL

#include "element.glsl"

layout(binding = 0) readonly buffer TensorA { ELEMENT a[]; };
layout(binding = 1) readonly buffer TensorB { ELEMENT b[]; };
layout(binding = 2) writeonly buffer TensorC { ELEMENT c[]; };

// c has `rows` by `columns` elements. `depth` is the length that a kernel sums over.
layout(push_constant) uniform Shape {
    uint rows;
    uint columns;
    uint depth;
} shape;

#endif
