/* The text of a generated C file. */
#pragma once

#include "client/sets/embed/embed.h"

struct embed_writer {
    const struct embed *embed;
    const char *header_id; /* a hash that identifies the header */
    const char *pack_id;   /* a hash of the pack, and of each symbol's offset in it */
    struct buf text;
};

/*
 * Appends the template, with the set's name for @, that name in capitals for ^, the header's id
 * for $, and the pack's id for ~.
 */
void embed_put(struct embed_writer *writer, const char *template);

/* Returns what embed_put() would append. */
const char *embed_expand(const struct embed_writer *writer, struct arena *arena,
                         const char *template);

/* Appends an expression for the file's array, of the type `const uint32_t *`. */
void embed_put_code(struct embed_writer *writer, const struct embedded *file);

void embed_put_string_literal(struct embed_writer *writer, const char *text);
