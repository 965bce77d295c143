/* Makes and checks the names of variants. */
#pragma once

#include "client/sets/manifest/variant.h"
#include "proto/request.h"

/*
 * Checks a name's template: each {...} must be an axis, {dir}, {stem} or {ext}. `key` is the
 * template's key in the manifest, for messages.
 */
void name_check_template(struct document *document, const struct shader *shader,
                         const struct node *node, const char *key);

/* Checks the shader's 'id', which may use {dir}, {stem} and {ext}, but no axis. */
void name_check_id(struct document *document, const struct shader *shader);

/*
 * Returns the name of the variant whose combination of choices is `number`. A name that is too long
 * is cut short.
 */
const char *name_make(struct arena *arena, const struct shader *shader,
                      const struct source_file *file, size_t number);

/* Returns the id of the shader for one of its files. */
const char *name_make_id(struct arena *arena, const struct shader *shader,
                         const struct source_file *file);

/*
 * Expands `text`, the template for a step's output file, into `output`. The template may also use
 * {name}, the variant's name. Returns an error message, or null.
 */
const char *name_make_output(struct arena *arena, const char *text, const struct variant *variant,
                             const char **output);

/*
 * Returns the variant name for the output at `path`: the path without .spv, or without any
 * extension if the output is SPIR-V written as hexadecimal text.
 */
const char *name_of_output(struct arena *arena, const char *path, enum product product);

/* Returns what is wrong with a name, or null if the name is valid. */
const char *name_check(struct arena *arena, const char *name);

/* Returns whether `name` is an identifier in C. */
bool name_is_identifier(const char *name);
