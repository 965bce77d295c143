/* The kinds of output that a compiler or a tool can make, and the test that each kind must pass. */
#pragma once

#include "proto/wire.h"

/* These numbers are stored in keys and records, so add new products at the end. */
enum product {
    PRODUCT_NONE,         /* no output: a validator's verdict, or a command that runs as typed */
    PRODUCT_MODULE,       /* compiled SPIR-V */
    PRODUCT_ASSEMBLED,    /* SPIR-V from assembly, which may be a bare header */
    PRODUCT_DISASSEMBLY,  /* glslc -S */
    PRODUCT_PREPROCESSED, /* the output of a preprocessor, which may be empty */
    PRODUCT_HEX,          /* a module as a list of numbers */
    PRODUCT_UNLINKED,     /* compiled SPIR-V that may have no entry point: glslang --no-link */
    PRODUCT_SEVERAL,      /* several outputs in one pack; see product_pack() */
    PRODUCT_TEXT,         /* source code, a listing, a header, a depfile or JSON */
    PRODUCT_DXIL,         /* a DirectX container */
    PRODUCT_RIFF,         /* a RIFF file, such as a precompiled Slang module */
    PRODUCT_BINARY,       /* any other file that must not be empty, such as debug information */
    PRODUCT_COUNT,
};

/* Returns whether the product is SPIR-V, in binary form or as a list of numbers. */
bool product_holds_module(enum product product);

/*
 * Returns whether `bytes` are a complete output of the kind `product`, as far as the format allows
 * that to be checked. For PRODUCT_SEVERAL, every output in the pack must be complete.
 */
bool product_is_whole(enum product product, struct slice bytes);

/* One of the outputs in a PRODUCT_SEVERAL. */
struct packed_output {
    enum product product;
    struct slice bytes;
};

/*
 * Appends one output to a pack. Caches store packs, so this grammar is part of their formats:
 *
 *   pack ::= (number(product) bytes)+
 */
void product_pack(struct buf *out, struct packed_output output);

/* Reads the next output of a pack. The output points into the reader's input. */
struct packed_output product_unpack(struct wire_reader *reader);
