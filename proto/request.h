/*
 * A request: all that one compile can depend on, with the bytes of every file it could read.
 *
 *   request   ::= toolchain dialect product flags defines include_dirs source_name path_effect
 *                 command_line uncached is_debug validates recaches is_typed is_probe
 *                 timeout_ms max_memory working_folder output_name command number(count) file*
 *                 shows_location is_scan_partial number(count) include* number(count) output*
 *   toolchain ::= choice path library_path bytes(stamp) allows_residence
 *   file      ::= (number(content id) | bytes) folder real_path number(count) include*
 *   include   ::= name is_angled origin base file
 *   output    ::= product place name
 */
#pragma once

#include "proto/dialect.h"
#include "proto/limits.h"
#include "proto/product.h"

enum toolchain_choice { TOOLCHAIN_AUTO, TOOLCHAIN_BUILTIN, TOOLCHAIN_NAMED };

/* The toolchain as the client sees it. The daemon works out the toolchain's identity. */
struct toolchain_ref {
    enum toolchain_choice choice;
    const char *path;         /* absolute; null if there is no compiler to run */
    const char *library_path; /* the client's LD_LIBRARY_PATH, or null */
    /*
     * The digest of the client's stamp of `path` (see struct stamp), from which the daemon can tell
     * whether it sees the same file.
     */
    struct hash stamp;
    bool allows_residence; /* the compiler may be kept resident: SHADERD_RESIDENT is not off */
};

/* A file's bytes. Many requests may share them. */
struct content {
    struct slice bytes;
    struct hash hash; /* set by the daemon */
    uint32_t id;      /* set by the client: the content's number on the connection */
};

enum include_origin {
    INCLUDE_MISSING,
    INCLUDE_FROM_FOLDER,      /* `base` is the `folder` of a file in the chain of includes */
    INCLUDE_FROM_SEARCH_PATH, /* `base` is an index into `include_dirs` */
    INCLUDE_AS_NAMED,         /* the name is the whole path; only a candidate has this origin */
};

struct include {
    const char *name;
    bool is_angled;
    enum include_origin origin;
    uint32_t base;
    uint32_t file; /* the included file, as an index into the request's `files` */
};

struct includes {
    VEC_FIELDS(struct include);
};

/*
 * A file's content, together with the folder of the path at which the file was found. The file's
 * own includes are looked for in that folder, so a header that is linked into two folders counts as
 * two files.
 */
struct request_file {
    struct content *content;
    /* A number that is equal for files that were found in the same folder. */
    uint32_t folder;
    const char *real_path; /* absolute and without links, if the compiler asks for that; or null */
    struct includes includes;
};

enum output_place {
    OUTPUT_TEMPORARY, /* `name` is made up, and the compiler writes it in a temporary folder */
    OUTPUT_IN_PLACE,  /* `name` is the caller's path; the flags hold it, and so may the result */
    OUTPUT_ON_STDOUT,
    OUTPUT_IN_FOLDER, /* `name` is the caller's folder, and the compiler names the file in it */
};

/* One of the outputs of a request whose dialect lists candidates. */
struct request_output {
    enum product product;
    enum output_place place;
    const char *name;
};

struct request_outputs {
    VEC_FIELDS(struct request_output);
};

struct request {
    struct toolchain_ref toolchain;
    enum dialect dialect;
    enum product product;
    struct strings flags;
    struct strings defines; /* NAME or NAME=VALUE, in the caller's order */
    struct strings include_dirs;
    const char *source_name; /* the source's path, as diagnostics spell it */
    /*
     * A key holds no path, so it holds this text, which says how the paths affect the compile. For
     * glslc and glslang, it is the source's suffix that implies a stage or a language. For Slang,
     * it is the source's file name. For DXC, it is usually empty (see describe_spellings()).
     */
    const char *path_effect;
    VEC(struct request_file) files; /* the source first; none with PRODUCT_NONE */

    /* The next four members are only for a dialect that lists candidates. */
    struct request_outputs outputs;
    struct includes absent; /* the candidates at which there is no file */
    bool is_scan_partial;   /* the compiler may look at a path that is not among the candidates */
    bool shows_location;    /* the result may contain real paths or the working folder */

    const char *command_line; /* as typed, if the compiler may embed it; otherwise null */
    const char *uncached;     /* why the result is neither looked up nor stored, or null */
    bool is_debug;            /* the result will contain paths, as debug information does */
    bool validates;           /* the module must pass strict validation */
    bool recaches;            /* compile and store the result even if the cache has it */
    bool is_typed; /* the request came as a command line, which the client can run as typed */
    /*
     * The shader is a probe. Its failure is a valid answer, so the statistics leave the request
     * out.
     */
    bool is_probe;
    struct limits limits;

    const char *working_folder; /* a compiler that embeds `command_line` may embed this too */

    /* The next two members are used only in reports. */
    const char *output_name;
    const char *command;
};

/* The file contents that a client has sent on one connection, indexed by their `id`. */
struct contents {
    VEC_FIELDS(struct content *);
};

enum content_form { CONTENT_BY_ID, CONTENT_INLINE };

void request_encode(struct buf *out, const struct request *request, enum content_form form);

/*
 * Jobs on the queue also use this encoding, so it must stay compatible between releases of shaderd.
 * The decoder marks the reader as failed if an include refers to a file or a folder beyond the
 * given counts.
 */
void request_encode_includes(struct buf *out, const struct includes *includes);
struct includes request_decode_includes(struct wire_reader *reader, struct arena *arena,
                                        size_t file_count, size_t include_dir_count);

void request_encode_outputs(struct buf *out, const struct request_outputs *outputs);
struct request_outputs request_decode_outputs(struct wire_reader *reader, struct arena *arena);

/*
 * Decodes a request, whose members then point into the reader's input. The input gives each file's
 * bytes as an index into `contents`, or inline if `contents` is null.
 */
void request_decode(struct wire_reader *reader, struct arena *arena,
                    const struct contents *contents, struct request *request);

/* Returns whether the toolchain's `path` names a libshaderc, which cannot be run as a program. */
bool toolchain_ref_is_library(const struct toolchain_ref *toolchain);

void toolchain_ref_encode(struct buf *out, const struct toolchain_ref *toolchain);
struct toolchain_ref toolchain_ref_decode(struct wire_reader *reader);

/* Returns whether some file could include itself. Include guards may still prevent that. */
bool request_has_cycle(const struct request *request);
