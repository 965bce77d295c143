/* Gathers a set's modules, each once, to be embedded in a program. */
#pragma once

#include "client/build/features.h"

struct embedded {
    const char *name;
    const char *symbol;
    size_t offset; /* in the pack */
    size_t size;
    const struct embedded *original; /* an earlier one with the same bytes, or null */
};

struct embed {
    struct arena arena;
    const char *name;
    const char *macro_prefix;
    bool is_portable;         /* lists of numbers, in place of .incbin */
    struct embedded *modules; /* as the variants are ordered */
    size_t count;
    struct strings feature_macros; /* by the manifest's indexes */
    struct buf pack;
    struct table by_content; /* of struct embedded */
};

bool embed_name_is_valid(const char *name);

/* Returns a clash between names in C, as a manifest's mistake; or null. Close it either way. */
const char *embed_init(struct embed *embed, const char *name, bool is_portable,
                       const struct manifest *manifest, const struct variants *variants);
void embed_close(struct embed *embed);

/* Sets the module of the variant at `index`. Call it in the variants' order. */
void embed_add(struct embed *embed, size_t index, struct slice module);
