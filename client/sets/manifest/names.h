/* Makes and checks the names of variants. */
#pragma once

#include "client/sets/manifest/variant.h"
#include "proto/request.h"

/* Checks the template of a name, in which every pair of braces must stand for something. */
void name_check_template(struct document *document, const struct shader *shader,
                         const struct node *node, const char *key);

/* Checks the shader's 'id', which may have the parts of a file's name, but no axis. */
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

/* Sets `output` from the template `text` of a step, which may have {name}. Returns a mistake, or
 * null. */
const char *name_make_output(struct arena *arena, const char *text, const struct variant *variant,
                             const char **output);

/*
 * Returns the variant name for the output at `path`. The name drops .spv, or drops any extension if
 * the output is a list of numbers.
 */
const char *name_of_output(struct arena *arena, const char *path, enum product product);

/* Returns what is wrong with a name, or null if the name is valid. */
const char *name_check(struct arena *arena, const char *name);

/* Returns whether `name` is an identifier in C. */
bool name_is_identifier(const char *name);
