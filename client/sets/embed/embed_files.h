/* Writes NAME.h, NAME.c and the pack that it includes. docs/embedding.md describes them. */
#pragma once

#include "client/sets/embed/embed.h"
#include "client/sets/outputs/output_folder.h"

/* The names of all the files that a set may have, in any form. None if nothing is embedded. */
struct strings embed_file_names(const struct embed_options *options, struct arena *arena);

/* Returns the header and the source of an empty set that has these options. */
const char *embed_fixed_text(const struct embed_options *options, struct arena *arena);

/* Stages the set's files. Every embedded file must have its bytes, and `interfaces` be finished. */
void embed_write(const struct embed *embed, struct output_folder *outputs);
