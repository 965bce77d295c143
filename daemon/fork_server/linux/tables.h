/*
 * Gives the server glslang's built-in symbol tables, without its ever running the compiler's
 * main().
 *
 * A child that is thrown away runs main() on a shader that only names a version and includes a
 * header. When it opens that header the tables exist. It sends the server its heap, and the global
 * words that point at the tables. The server grafts both into its own memory, at the same
 * addresses. Every child that it forks from then on finds the tables built.
 */
#pragma once

#include "daemon/worker/bump_heap.h"

/* A call of the compiler's main(). */
struct main_call {
    int (*function)(int argc, char **argv, char **environment);
    int argc;
    char **argv;
};

/* The hooks read this on every allocation. */
struct tables {
    bool are_being_built; /* this process is the child that builds them */
    size_t grafted_size;  /* of the heap's first part, which holds them */
};

extern struct tables tables;

/* Fills an unused heap with the tables that `call` builds. Returns why it could not, or null. */
const char *tables_graft(struct bump_heap *heap, struct main_call call);

/* In the child that builds them: a block was allocated. It is null if the heap had no room. */
void tables_note_block(const struct bump_heap *heap, const void *block, size_t size);

/* In the child that builds them: they exist now. */
_Noreturn void tables_send(const struct bump_heap *heap);

/* Makes the compiler forget them. It would spend longer on freeing them than on its compile. */
void tables_forget(void);
