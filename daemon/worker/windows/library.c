/*
 * A DLL has its own `operator new`, which cannot be replaced by defining a symbol. That operator
 * calls its C runtime's malloc(), or HeapAlloc() if the runtime is linked statically. This file
 * therefore replaces those two functions in the DLL's import table with ones that zero each block.
 */
#include "daemon/worker/library.h"

#include "daemon/worker/zeroed_new.h"
#include "proto/message.h"
#include "proto/platform/windows/win32.h"

#include <string.h>

typedef void *malloc_fn(size_t size);

static malloc_fn *real_malloc;

static void *count_block(void *block)
{
    zeroed_new_count_call();
    if (block == NULL)
        TerminateProcess(GetCurrentProcess(), WORKER_EXIT_NO_MEMORY);
    return block;
}

static void *zeroed_malloc(size_t size)
{
    return memset(count_block(real_malloc(size)), 0, size);
}

static void *WINAPI zeroed_heap_alloc(HANDLE heap, DWORD flags, SIZE_T size)
{
    return count_block(HeapAlloc(heap, flags | HEAP_ZERO_MEMORY, size));
}

static bool replace(ULONG_PTR *slot, ULONG_PTR function)
{
    DWORD protection = 0;
    if (!VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection))
        return false;
    *slot = function;
    return VirtualProtect(slot, sizeof *slot, protection, &protection);
}

static bool replace_if_allocator(const char *name, ULONG_PTR *slot)
{
    if (text_equal(name, "HeapAlloc"))
        return replace(slot, (ULONG_PTR)zeroed_heap_alloc);
    if (!text_equal(name, "malloc"))
        return true;
    /*
     * zeroed_malloc() forwards to a single malloc(), and a block must be freed by the C runtime
     * that allocated it. All the DLLs must therefore use the same C runtime.
     */
    if (real_malloc != NULL && (ULONG_PTR)real_malloc != *slot)
        return false;
    memcpy(&real_malloc, slot, sizeof real_malloc);
    return replace(slot, (ULONG_PTR)zeroed_malloc);
}

static bool zero_heap_of(HMODULE library)
{
    char *base = (char *)library;
    const IMAGE_NT_HEADERS *headers =
        (const void *)(base + ((IMAGE_DOS_HEADER *)library)->e_lfanew);
    const DWORD table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    bool is_done = true;
    for (const IMAGE_IMPORT_DESCRIPTOR *from = (const void *)(base + table);
         table != 0 && from->OriginalFirstThunk != 0; from++) {
        ULONG_PTR *slot = (void *)(base + from->FirstThunk);
        for (const ULONG_PTR *name = (const void *)(base + from->OriginalFirstThunk); *name != 0;
             name++, slot++) {
            if (!IMAGE_SNAP_BY_ORDINAL(*name))
                is_done &=
                    replace_if_allocator(base + *name + offsetof(IMAGE_IMPORT_BY_NAME, Name), slot);
        }
    }
    return is_done;
}

const char *library_load(struct arena *arena, const char *path, bool is_dependency,
                         struct library **library)
{
    (void)is_dependency;
    HMODULE module = LoadLibraryExW(win32_path(arena, path), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    *library = (struct library *)module;
    if (module == NULL)
        return arena_printf(arena, "%s gave error %lu", path, GetLastError());
    return zero_heap_of(module) ? NULL : arena_printf(arena, "%s has a heap of its own", path);
}

library_fn *library_find(struct library *library, const char *name)
{
    return (library_fn *)GetProcAddress((HMODULE)library, name);
}
