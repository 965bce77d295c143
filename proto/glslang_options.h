/*
 * The one parser of glslang's options, for the client and the daemon. It knows only the options
 * whose results can be cached. An option reads or writes a file only if its role says so.
 */
#pragma once

#include "proto/base/arena.h"

enum glslang_role {
    GLSLANG_UNCACHED, /* the option's `value` says why it is not cached */
    GLSLANG_PLAIN,
    GLSLANG_TARGET, /* asks for SPIR-V */
    GLSLANG_STAGE,
    GLSLANG_LANGUAGE_RULES, /* sets the language version or relaxes Vulkan's rules */
    GLSLANG_HLSL,
    GLSLANG_ENTRY_POINT,
    GLSLANG_DEBUG,
    GLSLANG_SOURCE_DEBUG,
    GLSLANG_HEX,
    GLSLANG_NO_LINK,
    GLSLANG_DEFINE,
    GLSLANG_UNDEFINE,
    GLSLANG_PREAMBLE,
    GLSLANG_INCLUDE_DIR,
    GLSLANG_OUTPUT,
    GLSLANG_DEPFILE,
};

struct glslang_option {
    enum glslang_role role;
    struct strings words; /* the option's name and values, borrowed from the arguments */
    const char *value;    /* the option's value, if it takes exactly one; otherwise "" */
};

/* Parses the option at `*index`, and leaves `*index` on its last word. */
struct glslang_option glslang_option_take(struct arena *arena, const struct strings *arguments,
                                          size_t *index);
