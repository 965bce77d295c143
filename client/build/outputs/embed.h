/* Gathers a set's modules, each once, and their names in C, to be embedded in a program. */
#pragma once

#include "client/build/manifest/manifest.h"
#include "client/build/outputs/coff.h"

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
};

struct embedded {
    const char *name;
    const char *identifier;
    const char *symbol;
    const char *size_symbol; /* null if the header gives the size as a number */
    size_t size;             /* 0 until its module is set */
    size_t offset;           /* in the pack */
    size_t packed_size;
    const struct embedded *original; /* another that stands for the same bytes, or null */
};

struct embed {
    struct arena arena;
    const struct embed_options *options;
    const char *macro_prefix;
    VEC(struct embedded) modules;
    struct strings feature_macros; /* of the features that are available */
    struct buf pack;
    struct table by_content; /* of struct embedded */
    struct table owners;     /* of the name that each identifier in C was made from */
};

/* Returns what is wrong with them, or null. */
const char *embed_check_options(const struct embed_options *options);

void embed_init(struct embed *embed, const struct embed_options *options);

/* Also takes a zero-filled struct. */
void embed_close(struct embed *embed);

/* Each of these returns a clash between names in C, as a mistake at that place; or null. */
const char *embed_add_name(struct embed *embed, const char *name, const struct place *place);
const char *embed_add_feature(struct embed *embed, const struct feature *feature,
                              bool is_available);

/* Sets the module of the name at `index`. Add every name first. */
void embed_set_module(struct embed *embed, size_t index, struct slice module);

/* The same, from a file of that product. Returns the line that says why it could not, or null. */
const char *embed_read_module(struct embed *embed, size_t index, const char *path,
                              enum product product, bool strips);
