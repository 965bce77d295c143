/* The text of NAME.h. */
#pragma once

#include "client/build/outputs/embed_writer.h"

/* A hash of all that the header says. A stable header says nothing of the modules' bytes. */
const char *embed_header_id(const struct embed *embed, struct arena *arena);

void embed_header_put(struct embed_writer *writer);
