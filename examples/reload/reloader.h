/* Compiles one variant of a manifest again whenever a file that it was made from changes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reloader;

/*
 * `id` and `axes` select the variant, as for the generated NAME_select(). All three arguments must
 * outlive the reloader.
 */
struct reloader *reloader_open(const char *manifest, const char *id, const char *const *axes);

/* Also frees the last module that reloader_poll() returned. */
void reloader_close(struct reloader *reloader);

/*
 * Call this once a frame; it never waits for a compile. If a new module is ready, it sets `code`
 * and `size`, frees the previous module, and returns true. An error in a shader or in the manifest
 * is printed on standard error, and leaves `code` and `size` unchanged.
 */
bool reloader_poll(struct reloader *reloader, const uint32_t **code, size_t *size);
