/* The generated C that finds a variant by its axes: NAME_select(), and the typed look-ups. */
#pragma once

#include "client/sets/embed/embed_writer.h"

/* Appends the header's part. */
void embed_select_put_declarations(struct embed_writer *writer);

/*
 * Appends the source's part. That code calls shaderd_NAME_search() and shaderd_NAME_at(), which
 * must come before it.
 */
void embed_select_put_definitions(struct embed_writer *writer);
