/* What all of a client's requests have in common: the settings, and the compiler they lead to. */
#pragma once

#include "client/exec/compiler.h"
#include "proto/program/settings.h"

struct setup {
    struct settings settings;
    const char *bin_folder; /* where shaderd's programs are; null for beside this one */
    bool ends_soon;         /* the process runs one batch, and exits */

    /* Set by setup_choose(). */
    const struct compiler *compiler;
    struct toolchain_ref toolchain;
    const char *program;    /* the toolchain as a program that can be run, or null */
    const char *typed_name; /* of the compiler, if the command line named one; or null */
    const char *command;    /* the words that repeat a compile, before its arguments */
    const char *working_folder;
    const char *folder; /* of the cache; null if there is no home for it */
    bool is_nested;     /* this process was started by a compiler that a client ran */
};

/* Reads the settings. Flags may then change them. */
void setup_init(struct setup *setup);
void setup_close(struct setup *setup);

/*
 * Finds a toolchain of that kind of compiler: `name`, or with null, what the settings ask for. It
 * is never shaderd itself. All kinds share one setting, so a toolchain of another kind in it counts
 * as `auto`. Returns what is wrong with the settings or the name, or null.
 */
const char *setup_choose(struct setup *setup, const struct compiler *compiler, const char *name);

/* If setup_choose() passed over the toolchain setting, an error that says so; otherwise null. */
const char *setup_check_kind(struct setup *setup, const char *user);

/* Whether the working folder and the compiler's file are as they were when it was chosen. */
bool setup_is_current(const struct setup *setup);

/* The path of the first program of that name on PATH that is not shaderd itself, or null. */
const char *setup_find_on_path(struct setup *setup, const char *name);

/* The real compiler for what only a command line can answer, such as --help; or null. */
const char *setup_command_line_program(const struct setup *setup);

/* The variables that a real compiler is run with. */
struct strings setup_compiler_environment(struct arena *arena, const char *program);

enum heap_pages { HEAP_USUAL_PAGES, HEAP_HUGE_PAGES };

/*
 * Adds those that make its results repeatable. They crash a compiler that passes only by what
 * the heap held before, so use them only where the command can be run again without them.
 */
void setup_add_zeroed_heap(struct arena *arena, struct strings *environment, enum heap_pages pages);
