/*
 * The ways in which a pack's bytes can reach the linker.
 *
 * Tools that cache, move or merge objects see only the preprocessed source, and not the files
 * beside it. So a form that keeps the bytes in such a file must have the pack's id in its code, and
 * not in a comment, and must fail to build with a file that has another id.
 */
#pragma once

#include "client/sets/embed/embed_writer.h"
#include "client/sets/outputs/output_folder.h"

struct embed_form {
    /* Defines the array of each file that embed_is_alias() does not name. */
    void (*put_arrays)(struct embed_writer *writer);
    /* Defines shaderd_NAME_bytes, an array of unsigned char that holds the compressed pack. */
    void (*put_compressed)(struct embed_writer *writer);
    /* Stages the files that the source needs beside it. May be null. */
    void (*add_files)(const struct embed_writer *writer, struct output_folder *outputs);
    bool shares_storage; /* two symbols can name the same bytes */
};

const struct embed_form *embed_form_of(const struct embed *embed);

/* Whether the header makes the file's symbol a macro for its original's. */
bool embed_is_alias(const struct embed *embed, const struct embedded *file);
