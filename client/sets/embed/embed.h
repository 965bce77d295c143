/*
 * A set of files that is to be embedded in a program. To make one, add its files and features,
 * call embed_symbols_settle(), give each file its bytes, and call embed_write().
 */
#pragma once

#include "client/sets/embed/coff.h"
#include "client/sets/embed/grids.h"
#include "client/sets/embed/interfaces.h"

/* How the bytes reach the linker. Each has a row in embed_forms.c. */
enum embed_form_id { EMBED_WITH_INCBIN, EMBED_AS_NUMBERS, EMBED_AS_COFF };

/* The fast form for the system that this runs on. */
#ifdef _WIN32
#define EMBED_NATIVE_FORM EMBED_AS_COFF
#else
#define EMBED_NATIVE_FORM EMBED_WITH_INCBIN
#endif

struct embed_options {
    const char *name;        /* of the set; null if nothing is embedded */
    const char *symbol;      /* a template with {name}; or null for the default */
    const char *size_symbol; /* the same */
    enum embed_form_id form;
    enum coff_machine machine; /* for that form */
    bool has_stable_header;
    bool compresses;
    bool reflects;
};

/* One file of the set. */
struct embed_item {
    const char *name;   /* by which NAME_find() finds it */
    const char *suffix; /* of its default symbol, such as "spv"; null for none */
    bool is_spirv;      /* it is words in the target's byte order; any other file is bytes */
    struct place place; /* where a mistake in its name is reported */
    const struct variant *variant; /* whose axes select it; or null */
    const char *id;                /* under which they select it */
};

struct embedded {
    struct embed_item item;
    const char *identifier;
    const char *symbol;
    const char *size_symbol; /* null if the header gives the size as a number */
    bool has_bytes;          /* the fields below have been set */
    size_t size;
    size_t offset; /* in the pack */
    size_t packed_size;
    const struct embedded *original;   /* another that stands for the same bytes, or null */
    const struct reflected *reflected; /* under --reflect, once `interfaces` is finished */
};

struct feature_macro {
    const char *name;
    const struct feature *feature;
    bool is_defined;
};

/* The names in C of a grid's axis, and of each of its labels. */
struct typed_axis {
    const char *type;
    struct strings constants;
};

struct typed_lookup {
    const struct grid *grid;
    const char *function;
    struct typed_axis *axes; /* one for each of the grid's */
    const char *why_absent;  /* null if the header has this look-up */
};

struct embed {
    struct arena arena;
    const struct embed_options *options;
    const char *macro_prefix;
    VEC(struct embedded) files;
    VEC(struct feature_macro) feature_macros;

    /* Set by embed_symbols_settle(). */
    const struct embedded **sorted; /* by name */
    struct grids grids;             /* whose slots hold indexes of `sorted` */
    VEC(struct typed_lookup) lookups;
    bool has_select;

    /* Each distinct file once. Unless it is compressed, each starts at a multiple of 4 bytes. */
    struct buf pack;
    struct table by_content; /* of struct embedded */
    struct interfaces interfaces;
};

/* Returns what is wrong with them, or null. */
const char *embed_check_options(const struct embed_options *options);

/* `setup` is for running the reflector. */
void embed_init(struct embed *embed, const struct embed_options *options,
                const struct setup *setup);

/* Leaves a zero-filled struct, and also takes one. */
void embed_close(struct embed *embed);

/* The item's text is borrowed. Its index is the number of files that were added before it. */
void embed_add_file(struct embed *embed, struct embed_item item);
void embed_add_feature(struct embed *embed, const struct feature *feature, bool is_available);

/* `unstripped` is the same file before any --strip, and is what --reflect describes. */
void embed_set_bytes(struct embed *embed, size_t index, struct slice bytes,
                     struct slice unstripped);

/* The same, from a file of that product. Returns the line that says why it could not, or null. */
const char *embed_read_file(struct embed *embed, size_t index, const char *path,
                            enum product product, bool strips);

/* The size in bytes of the file's array. That of a file which is not SPIR-V ends with a NUL. */
size_t embedded_array_size(const struct embedded *file);
