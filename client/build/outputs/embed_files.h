/* Writes NAME.h, NAME.c and the pack that it includes. docs/manifests.md describes them. */
#pragma once

#include "client/build/outputs/embed.h"
#include "client/build/outputs/output_folder.h"

void embed_write(const struct embed *embed, struct output_folder *outputs);
