/*
 * The ways in which a pack's bytes can reach the linker.
 *
 * Tools that cache, move or merge object files see only the preprocessed source, and not the files
 * beside it. A form that keeps the bytes in a separate file must therefore put the pack's id in the
 * generated code, and not in a comment. That code must fail to build if the separate file has
 * another id.
 */
#pragma once

#include "client/sets/embed/embed_writer.h"
#include "client/sets/outputs/output_folder.h"

struct embed_form {
    /* Defines an array for each file, except those for which embed_is_alias() is true. */
    void (*put_arrays)(struct embed_writer *writer);
    /* Defines shaderd_NAME_bytes, an array of unsigned char that holds the compressed pack. */
    void (*put_compressed)(struct embed_writer *writer);
    /* Stages the files that the source needs beside it. May be null. */
    void (*add_files)(const struct embed_writer *writer, struct output_folder *outputs);
    bool shares_storage; /* two symbols can name the same bytes */
};

const struct embed_form *embed_form_of(const struct embed *embed);

/*
 * Returns whether the header defines the file's symbol as a macro for the symbol of
 * `file->original`.
 */
bool embed_is_alias(const struct embed *embed, const struct embedded *file);
