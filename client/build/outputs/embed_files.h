/* Writes NAME.h, NAME.c and the pack that it includes. docs/manifests.md describes them. */
#pragma once

#include "client/build/outputs/embed.h"
#include "client/build/outputs/output_folder.h"

/* The names of all the files that a set may have, in any form. None if nothing is embedded. */
struct strings embed_file_names(const struct embed_options *options, struct arena *arena);

void embed_write(const struct embed *embed, struct output_folder *outputs);
