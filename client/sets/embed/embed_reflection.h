/* The generated C that describes each module's interface, under --reflect. */
#pragma once

#include "client/sets/embed/embed_writer.h"

/* Appends the header's structs. They do not depend on the modules, as --stable-header requires. */
void embed_reflection_put_types(struct embed_writer *writer);

/* Appends the source's data for each distinct interface. */
void embed_reflection_put_data(struct embed_writer *writer);

/* Appends the address of the file's data, or a null pointer if the file is not SPIR-V. */
void embed_reflection_put_address(struct embed_writer *writer, const struct embedded *file);
