/* Writes NAME.h, NAME.c and the pack of the modules' bytes. docs/embedding.md describes them. */
#pragma once

#include "client/sets/embed/embed.h"
#include "client/sets/outputs/output_folder.h"

/* Returns the names of all files that any embed form may write. Empty if nothing is embedded. */
struct strings embed_file_names(const struct embed_options *options, struct arena *arena);

/* Returns the header and the source of an empty set that has these options. */
const char *embed_fixed_text(const struct embed_options *options, struct arena *arena);

/*
 * Stages the generated files. Every embedded file must have its bytes, and interfaces_finish() must
 * have been called.
 */
void embed_write(const struct embed *embed, struct output_folder *outputs);
