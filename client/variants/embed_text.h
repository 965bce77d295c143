/* Writes NAME.h, NAME.c and the pack that it includes. docs/manifests.md describes them. */
#pragma once

#include "client/variants/embed.h"
#include "client/variants/outputs.h"

void embed_write(const struct embed *embed, const struct features *features,
                 struct outputs *outputs);
