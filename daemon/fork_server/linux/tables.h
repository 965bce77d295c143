/*
 * Gives the fork server glslang's built-in symbol tables, although the server never runs the
 * compiler's main():
 *
 * 1. A temporary child runs main() on a shader that only names a version and includes a header.
 * 2. When the child opens that header, the tables exist. The child sends the server its heap, and
 *    the global pointers that point at the tables.
 * 3. The server copies ("grafts") both into its own memory, at the same addresses.
 *
 * Every child that the server forks from then on finds the tables already built.
 */
#pragma once

#include "daemon/worker/bump_heap.h"

/* A call of the compiler's main(). */
struct main_call {
    int (*function)(int argc, char **argv, char **environment);
    int argc;
    char **argv;
};

/*
 * The state of the symbol tables, which the replacements for malloc() and free() read on every
 * call.
 */
struct tables {
    bool are_being_built; /* this process is the child that builds the tables */
    size_t grafted_size;  /* the size of the heap's first part, which holds the tables */
};

extern struct tables tables;

/*
 * Runs `call` in a child to build the symbol tables, and copies them into `heap`, which must be
 * unused. Returns null on success, or the reason for the failure.
 */
const char *tables_graft(struct bump_heap *heap, struct main_call call);

/*
 * Records an allocation in the child that builds the tables. `block` is null if the heap had no
 * room.
 */
void tables_note_block(const struct bump_heap *heap, const void *block, size_t size);

/* Sends the finished tables to the server and exits. Only the child that builds them calls this. */
_Noreturn void tables_send(const struct bump_heap *heap);

/*
 * Sets the compiler's global pointers to the tables to null, so that the compiler does not free the
 * tables. Freeing them would take longer than the compile.
 */
void tables_forget(void);
