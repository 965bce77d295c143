#version 450
#include "value.glsl"

layout(binding = 0) buffer Output { uint words[]; };

void main() { words[gl_GlobalInvocationID.x] = VALUE; }
