/* Converts between UTF-8 and DXC's strings, which are UTF-16 on Windows and UTF-32 elsewhere. */
#pragma once

#include "proto/base/arena.h"

/* `text` must be valid UTF-8. */
const wchar_t *wide_from_utf8(struct arena *arena, struct slice text);

const char *wide_to_utf8(struct arena *arena, const wchar_t *text);
