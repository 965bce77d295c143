/* The text of NAME.h. */
#pragma once

#include "client/sets/embed/embed_writer.h"

void embed_header_put(struct embed_writer *writer);
