// The element type that buffers hold, from ELEMENT, and the extensions that it needs.
#ifndef ELEMENT_GLSL
#define ELEMENT_GLSL

#ifdef NEEDS_16BIT
#extension GL_EXT_shader_16bit_storage : require
#endif
#ifdef NEEDS_8BIT
#extension GL_EXT_shader_8bit_storage : require
#endif

// Arithmetic is done in float. The narrow types convert only through their wide kin.
#ifndef WIDE
#define WIDE float
#endif
#define LOAD(value) float(WIDE(value))
#define STORE(value) ELEMENT(WIDE(value))

#endif
