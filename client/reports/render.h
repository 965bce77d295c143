/* Prints the daemon's JSON reports as text for people. */
#pragma once

#include "proto/program/json.h"

typedef void render_fn(struct arena *arena, const json_t *report);

render_fn render_stats;
render_fn render_status;
render_fn render_stop;
render_fn render_toolchain;
render_fn render_cleanup;
render_fn render_verify;

/* Prints the report as JSON if `as_json` is set, and otherwise through `render`. */
void render_report(const json_t *report, render_fn *render, bool as_json);

/* Prints each line of `text` after `indent` spaces. */
void render_indented(int indent, const char *text);

/* Returns the text of a member, or an empty text if the member is missing or null. */
const char *render_text(const json_t *report, const char *key);

/*
 * Returns the age of the timestamp `key`, as text such as "3 min". The timestamp is in milliseconds
 * since 1970.
 */
const char *render_age(struct arena *arena, const json_t *report, const char *key);
