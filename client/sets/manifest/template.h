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
 * Finds the next {NAME} in `*rest`, and advances `*rest` past it. Sets `before` to the text that
 * precedes it, and `name` to NAME. If there is none, sets `before` to all of the remaining text and
 * returns false.
 */
bool template_next(const char **rest, struct slice *before, struct slice *name);

/*
 * Appends the expansion of {`name`} for the variant `number`. `name` is AXIS or AXIS:upper; or, on
 * an axis of entry points, AXIS:stage or AXIS:ext. Returns false if it is none of those. With a
 * null `out`, the function only checks `name`.
 */
bool template_put_label(struct buf *out, const struct shader *shader, size_t number,
                        struct slice name);

/*
 * Returns `text` with each {AXIS} expanded. Braces that name no axis stay as they are. If nothing
 * is expanded, the result is `text` itself.
 */
const char *template_expand(struct arena *arena, const char *text, const struct shader *shader,
                            size_t number);
