/* The ways in which a pack's bytes can reach the linker. */
#pragma once

#include "client/build/outputs/embed_writer.h"
#include "client/build/outputs/output_folder.h"

struct embed_form {
    /* Defines the array of each module that embed_is_alias() does not name. */
    void (*put_modules)(struct embed_writer *writer);
    /* Defines NAME_bytes, an array of unsigned char that holds the whole compressed pack. */
    void (*put_compressed)(struct embed_writer *writer);
    /* Stages the files that the source needs beside it. May be null. */
    void (*add_files)(const struct embed *embed, struct output_folder *outputs);
    bool shares_storage; /* two symbols can name the same bytes */
};

const struct embed_form *embed_form_of(const struct embed *embed);

/* Whether the header makes the module's symbol a macro for its original's. */
bool embed_is_alias(const struct embed *embed, const struct embedded *module);
