/*
 * A set of files that is to be embedded in a program. To make one, add its files and features,
 * call embed_symbols_settle(), give each file its bytes, and call embed_write().
 */
#pragma once

#include "client/sets/embed/coff.h"
#include "client/sets/embed/grids.h"
#include "client/sets/embed/interfaces.h"

/* The form in which the embedded bytes reach the linker. Each form has a row in embed_forms.c. */
enum embed_form_id { EMBED_WITH_INCBIN, EMBED_AS_NUMBERS, EMBED_AS_COFF };

/* The default form, which builds fastest on the system that shaderd runs on. */
#ifdef _WIN32
#define EMBED_NATIVE_FORM EMBED_AS_COFF
#else
#define EMBED_NATIVE_FORM EMBED_WITH_INCBIN
#endif

struct embed_options {
    const char *name;   /* the set's name; null if nothing is embedded */
    const char *symbol; /* the template for each array's name, with {name}; null for the default */
    const char *size_symbol; /* the template for each size's name; null for the default */
    enum embed_form_id form;
    enum coff_machine machine; /* only for EMBED_AS_COFF */
    bool has_stable_header;
    bool compresses;
    bool reflects;
};

/* One file of the set. */
struct embed_item {
    const char *name;              /* the key for the generated NAME_find() */
    const char *suffix;            /* ends the default symbol, such as "spv"; null for none */
    bool is_spirv;                 /* embedded as words in the target's byte order, not as bytes */
    struct place place;            /* where a mistake in its name is reported */
    const struct variant *variant; /* gives the labels for a look-up by axes; may be null */
    const char *id;                /* the id for a look-up by axes */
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
    const struct embedded *original;   /* another file that holds the same bytes, or null */
    const struct reflected *reflected; /* set under --reflect, by interfaces_finish() */
};

struct feature_macro {
    const char *name;
    const struct feature *feature;
    bool is_defined;
};

/* The C names for one axis of a grid: its type, and a constant for each of its labels. */
struct typed_axis {
    const char *type;
    struct strings constants;
};

struct typed_lookup {
    const struct grid *grid;
    const char *function;
    struct typed_axis *axes; /* one for each axis of the grid */
    const char *why_absent;  /* why the header omits this look-up; or null */
};

struct embed {
    struct arena arena;
    const struct embed_options *options;
    const char *macro_prefix;
    VEC(struct embedded) files;
    VEC(struct feature_macro) feature_macros;

    /* Set by embed_symbols_settle(). */
    const struct embedded **sorted; /* the files, by name */
    /* The tables for a look-up by axes. Each cell holds the index of a file in `sorted`. */
    struct grids grids;
    VEC(struct typed_lookup) lookups;
    bool has_select;

    /*
     * The pack: the bytes of all distinct files, one after another. Without compression, each file
     * starts at a multiple of 4 bytes.
     */
    struct buf pack;
    struct table by_content; /* of struct embedded */
    struct interfaces interfaces;
};

/* Returns an error message if the options are invalid, and otherwise null. */
const char *embed_check_options(const struct embed_options *options);

/* `setup` is for running the reflector. */
void embed_init(struct embed *embed, const struct embed_options *options,
                const struct setup *setup);

/* Frees the set and fills the struct with zeros. A zero-filled struct is safe to close. */
void embed_close(struct embed *embed);

/*
 * Adds a file, and borrows the strings of `item`. Files are indexed from 0 in the order of adding.
 */
void embed_add_file(struct embed *embed, struct embed_item item);
void embed_add_feature(struct embed *embed, const struct feature *feature, bool is_available);

/* Sets the bytes of file `index`. `unstripped` is that file before any --strip, for --reflect. */
void embed_set_bytes(struct embed *embed, size_t index, struct slice bytes,
                     struct slice unstripped);

/*
 * Works like embed_set_bytes(), but reads the bytes from `path`, a file of the type `product`.
 * Returns an error message, or null.
 */
const char *embed_read_file(struct embed *embed, size_t index, const char *path,
                            enum product product, bool strips);

/*
 * Returns the size in bytes of the file's array. Unless the file is SPIR-V, this includes a final
 * NUL.
 */
size_t embedded_array_size(const struct embedded *file);
