/* Lists and replaces the functions that loaded DLLs import by name. */
#pragma once

#include "proto/base/arena.h"
#include "proto/platform/windows/win32.h"

struct import {
    const char *name;
    ULONG_PTR *slot; /* in the DLL's import table; holds the address that the DLL calls */
};

struct imports {
    VEC_FIELDS(struct import);
};

/* Appends the imports of one loaded module. */
void imports_of_module(struct arena *arena, HMODULE module, struct imports *imports);

/* Appends the imports of every loaded module. Returns false if the modules cannot be listed. */
bool imports_of_process(struct arena *arena, struct imports *imports);

/* Makes the importing module call `function` in place of the import. Returns whether it did. */
bool import_replace(const struct import *import, ULONG_PTR function);
