/* The generated C that describes each module's interface, under --reflect. */
#pragma once

#include "client/sets/embed/embed_writer.h"

/* Appends the header's structs. They are the same for every set, so a stable header stays so. */
void embed_reflection_put_types(struct embed_writer *writer);

/* Appends the source's data for each distinct interface. */
void embed_reflection_put_data(struct embed_writer *writer);

/* Appends the address of the file's data, or a null pointer if the file is not SPIR-V. */
void embed_reflection_put_address(struct embed_writer *writer, const struct embedded *file);
