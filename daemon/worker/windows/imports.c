#include "daemon/worker/windows/imports.h"

#include <psapi.h>

enum { MAX_MODULES = 512 };

void imports_of_module(struct arena *arena, HMODULE module, struct imports *imports)
{
    char *base = (char *)module;
    const IMAGE_NT_HEADERS *headers = (const void *)(base + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    const DWORD table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (const IMAGE_IMPORT_DESCRIPTOR *from = (const void *)(base + table);
         table != 0 && from->OriginalFirstThunk != 0; from++) {
        ULONG_PTR *slot = (void *)(base + from->FirstThunk);
        for (const ULONG_PTR *name = (const void *)(base + from->OriginalFirstThunk); *name != 0;
             name++, slot++) {
            if (!IMAGE_SNAP_BY_ORDINAL(*name))
                VEC_PUSH(
                    arena, imports,
                    (struct import){base + *name + offsetof(IMAGE_IMPORT_BY_NAME, Name), slot});
        }
    }
}

bool imports_of_process(struct arena *arena, struct imports *imports)
{
    HMODULE modules[MAX_MODULES];
    DWORD size = 0;
    if (!EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size) ||
        size > sizeof modules)
        return false;
    for (size_t i = 0; i < size / (sizeof modules / MAX_MODULES); i++)
        imports_of_module(arena, modules[i], imports);
    return true;
}

bool import_replace(const struct import *import, ULONG_PTR function)
{
    DWORD protection = 0;
    if (!VirtualProtect(import->slot, sizeof *import->slot, PAGE_READWRITE, &protection))
        return false;
    *import->slot = function;
    return VirtualProtect(import->slot, sizeof *import->slot, protection, &protection);
}
