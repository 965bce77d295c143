/*
 * A DLL has its own `operator new`, which cannot be replaced by defining a symbol. That operator
 * calls its C runtime's malloc(), or HeapAlloc() if the runtime is linked statically. This file
 * therefore replaces those two functions in the DLL's import table with ones that zero each block.
 *
 * The new malloc() uses the worker's bump heap, which is much faster than the system's. Another DLL
 * may free such a block, as the C++ runtime's does, so free() and realloc() are replaced in all.
 */
#include "daemon/worker/library.h"

#include "daemon/worker/windows/imports.h"
#include "daemon/worker/zeroed_new.h"
#include "proto/base/mem.h"
#include "proto/message.h"

#include <string.h>

/* The functions of the C runtime that the compiler's DLLs use. They are null until one has loaded.
 */
static struct {
    void *(*allocate)(size_t size);
    void *(*resize)(void *block, size_t size);
    void (*release)(void *block);
} runtime;

static void *count_block(void *block)
{
    zeroed_new_count_call();
    if (block == NULL)
        TerminateProcess(GetCurrentProcess(), WORKER_EXIT_NO_MEMORY);
    return block;
}

static void *WINAPI zeroed_heap_alloc(HANDLE heap, DWORD flags, SIZE_T size)
{
    return count_block(HeapAlloc(heap, flags | HEAP_ZERO_MEMORY, size));
}

static void *zeroed_malloc(size_t size)
{
    return memset(count_block(runtime.allocate(size)), 0, size);
}

static void *bump_malloc(size_t size)
{
    void *block = bump_heap_allocate(zeroed_new_heap(), size);
    return block != NULL ? count_block(block) : zeroed_malloc(size);
}

static void bump_free(void *block)
{
    if (bump_heap_holds(zeroed_new_heap(), block))
        bump_heap_release(zeroed_new_heap(), block);
    else
        runtime.release(block);
}

static void *bump_realloc(void *block, size_t size)
{
    const struct bump_heap *heap = zeroed_new_heap();
    if (!bump_heap_holds(heap, block))
        return runtime.resize(block, size);
    /* The heap keeps no sizes, but a block never reaches beyond its chunk. */
    const size_t most = BUMP_CHUNK_SIZE - bump_heap_offset(heap, block) % BUMP_CHUNK_SIZE;
    void *moved = size > 0 ? memcpy(zeroed_malloc(size), block, MIN_OF(size, most)) : NULL;
    bump_free(block);
    return moved;
}

/*
 * Remembers the C runtime that `allocate` belongs to. Returns false if an earlier DLL had another
 * runtime, since a block must be freed by the runtime that allocated it.
 */
static bool choose_runtime(ULONG_PTR allocate)
{
    if (runtime.allocate != NULL)
        return (ULONG_PTR)runtime.allocate == allocate;
    memcpy(&runtime.allocate, &allocate, sizeof allocate);
    const void *address = NULL;
    memcpy(&address, &allocate, sizeof allocate);
    HMODULE module = NULL;
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &module)) {
        const FARPROC resize = GetProcAddress(module, "realloc");
        const FARPROC release = GetProcAddress(module, "free");
        memcpy(&runtime.resize, &resize, sizeof resize);
        memcpy(&runtime.release, &release, sizeof release);
    }
    return true;
}

/* Returns whether every loaded DLL can now free or resize a block of the bump heap. */
static bool replace_free_everywhere(struct arena *arena)
{
    struct imports all = {0};
    bool is_done =
        runtime.resize != NULL && runtime.release != NULL && imports_of_process(arena, &all);
    for (size_t i = 0; i < all.count && is_done; i++) {
        const struct import *import = &all.items[i];
        if (*import->slot == (ULONG_PTR)runtime.release)
            is_done = import_replace(import, (ULONG_PTR)bump_free);
        else if (*import->slot == (ULONG_PTR)runtime.resize)
            is_done = import_replace(import, (ULONG_PTR)bump_realloc);
    }
    return is_done;
}

/* Returns whether a DLL calls another function that takes a block of the runtime's own heap. */
static bool needs_runtime_heap(const struct imports *imports)
{
    static const char *const names[] = {"_expand",       "_free_base", "_free_dbg",   "_msize",
                                        "_realloc_base", "_recalloc",  "_realloc_dbg"};
    const struct strings functions = strings_over(names, COUNT_OF(names));
    for (size_t i = 0; i < imports->count; i++) {
        if (strings_contain(&functions, imports->items[i].name))
            return true;
    }
    return false;
}

static bool replace_allocator(struct arena *arena, const struct imports *imports,
                              const struct import *import, bool is_dependency)
{
    if (text_equal(import->name, "HeapAlloc"))
        return import_replace(import, (ULONG_PTR)zeroed_heap_alloc);
    if (!text_equal(import->name, "malloc") || *import->slot == (ULONG_PTR)bump_malloc ||
        *import->slot == (ULONG_PTR)zeroed_malloc)
        return true;
    if (!choose_runtime(*import->slot))
        return false;
    /* A DLL that is loaded later runs its constructors with the real free(). */
    const bool can_bump =
        !is_dependency && !needs_runtime_heap(imports) && replace_free_everywhere(arena);
    return import_replace(import, can_bump ? (ULONG_PTR)bump_malloc : (ULONG_PTR)zeroed_malloc);
}

const char *library_load(struct arena *arena, const char *path, bool is_dependency,
                         struct library **library)
{
    HMODULE module = LoadLibraryExW(win32_path(arena, path), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    *library = (struct library *)module;
    if (module == NULL)
        return arena_printf(arena, "%s gave error %lu", path, GetLastError());
    struct imports imports = {0};
    imports_of_module(arena, module, &imports);
    for (size_t i = 0; i < imports.count; i++) {
        if (!replace_allocator(arena, &imports, &imports.items[i], is_dependency))
            return arena_printf(arena, "%s has a heap of its own", path);
    }
    return NULL;
}

library_fn *library_find(struct library *library, const char *name)
{
    return (library_fn *)GetProcAddress((HMODULE)library, name);
}
