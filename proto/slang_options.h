/*
 * The options and targets of slangc that shaderd understands. With any other option or target, the
 * client runs slangc as typed, and caches nothing.
 */
#pragma once

#include "proto/base/arena.h"
#include "proto/product.h"

enum slang_role {
    SLANG_UNKNOWN, /* only the real compiler can answer a command with this option */
    SLANG_PLAIN,   /* the option affects the result, but only has to be part of the key */
    SLANG_INPUT,   /* a word that is not an option */
    SLANG_DEFINE,
    SLANG_INCLUDE_DIR,
    SLANG_TARGET,
    SLANG_PROFILE,
    SLANG_ENTRY_POINT,
    SLANG_STAGE,
    SLANG_LANGUAGE,
    SLANG_DEBUG,      /* the result may hold absolute paths, or a hash of them */
    SLANG_LIBRARY,    /* the output is a library, which needs no entry point */
    SLANG_NO_CODE,    /* the compiler stops before it generates code */
    SLANG_PREPROCESS, /* the compiler only prints the preprocessed source */
    SLANG_EMBED,      /* code is written as an array in a C header */
    SLANG_SEPARATE_DEBUG,
    SLANG_OUTPUT,
    SLANG_DEBUG_OUTPUT,
    SLANG_REFLECTION,
    SLANG_DEPFILE,
    SLANG_ROLE_COUNT,
};

struct slang_option {
    enum slang_role role;
    struct strings words; /* borrowed from the command line */
    const char *value;    /* the option's first value, or the path of a SLANG_INPUT; otherwise "" */
};

/* Reads the option or input at `*index`, and leaves `*index` on its last word. */
struct slang_option slang_option_take(const struct strings *words, size_t *index);

struct slang_target {
    const char *name;
    const char *extension;
    enum product product;
};

/* These two functions return null for a target whose results shaderd does not cache. */
const struct slang_target *slang_target_named(const char *name);
const struct slang_target *slang_target_of_extension(const char *extension);
