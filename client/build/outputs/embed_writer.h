/* The text of a generated C file. */
#pragma once

#include "client/build/outputs/embed.h"

struct embed_writer {
    const struct embed *embed;
    const char *id; /* of all that the header says */
    struct buf text;
};

/* Appends the template, with the set's name for @, that in capitals for ^, and the id for $. */
void embed_put(struct embed_writer *writer, const char *template);

void embed_put_string_literal(struct embed_writer *writer, const char *text);
