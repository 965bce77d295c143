/* Expands templates, in which {AXIS} stands for a variant's label on that axis. */
#pragma once

#include "client/sets/manifest/manifest.h"

/* Returns the shader's axis with that name, or null if there is none. */
const struct axis *shader_find_axis(const struct shader *shader, struct slice name);

/* Fills in `sorted_axes`, which shader_find_axis() needs. */
void shader_sort_axes(struct shader *shader, struct arena *arena);

/*
 * Returns the text "'NAME', which is no axis of this shader", followed by a suggestion of the axis
 * with the nearest name.
 */
const char *shader_describe_unknown_axis(const struct shader *shader, struct arena *arena,
                                         const char *name);

/* Returns the label of a value in an axis's list. */
const char *shader_read_label(struct document *document, const struct node *value);

const struct choice *axis_choice(const struct axis *axis, size_t number);

/*
 * Moves the text before the next pair of braces to `before`, and what is between them to `name`. If
 * there is no pair, moves all of the text to `before` and returns false.
 */
bool template_next(const char **rest, struct slice *before, struct slice *name);

/*
 * Appends what AXIS or AXIS:upper stands for; or, on an axis of entry points, AXIS:stage or
 * AXIS:ext. Returns false if `name` is none of those. `out` may be null.
 */
bool template_put_label(struct buf *out, const struct shader *shader, size_t number,
                        struct slice name);

/*
 * Returns `text` with each {AXIS} expanded. Braces that name no axis stay as they are. If nothing
 * is expanded, the result is `text` itself.
 */
const char *template_expand(struct arena *arena, const char *text, const struct shader *shader,
                            size_t number);
