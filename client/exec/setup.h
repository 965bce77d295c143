/* What all of a client's requests have in common: the settings, and the compiler they lead to. */
#pragma once

#include "client/exec/compiler.h"
#include "proto/program/settings.h"

struct setup {
    struct settings settings;
    const char *bin_folder; /* where shaderd's programs are; null for beside this one */
    bool ends_soon;         /* the process runs one batch and then exits */

    /* setup_choose() sets the members below. */
    const struct compiler *compiler;
    struct toolchain_ref toolchain;
    const char *program;    /* the toolchain as a program that can be run, or null */
    const char *typed_name; /* the compiler's name as the command line gave it, or null */
    const char *command;    /* the words that repeat a compile, before its arguments */
    const char *working_folder;
    const char *folder; /* the cache folder; null if there is no home folder to put it in */
    bool is_nested;     /* this process was started by a compiler that a client ran */
};

/* Reads the settings. Flags may then change them. */
void setup_init(struct setup *setup);
void setup_close(struct setup *setup);

/*
 * Chooses a toolchain for that kind of compiler: the one that `name` names, or the one that the
 * settings ask for if `name` is null. The toolchain is never shaderd itself. All kinds of compiler
 * share one setting, so a setting that names another kind counts as `auto`. Returns an error
 * message about the settings or the name, or null on success.
 */
const char *setup_choose(struct setup *setup, const struct compiler *compiler, const char *name);

/*
 * Returns an error message if setup_choose() ignored the toolchain setting because it names another
 * kind of compiler, and otherwise null. The message says that `user` cannot use it.
 */
const char *setup_check_kind(struct setup *setup, const char *user);

/* Returns whether the working folder and the compiler's file are unchanged since setup_choose(). */
bool setup_is_current(const struct setup *setup);

/*
 * Returns the path of the first program of that name on PATH that is not shaderd itself, or null.
 */
const char *setup_find_on_path(struct setup *setup, const char *name);

/*
 * Returns the real compiler to run for what only a command line can answer, such as --help. Returns
 * null if there is none.
 */
const char *setup_command_line_program(const struct setup *setup);

/* Returns the environment variables to add when a real compiler is run. */
struct strings setup_compiler_environment(struct arena *arena, const char *program);

enum heap_pages { HEAP_USUAL_PAGES, HEAP_HUGE_PAGES };

/*
 * Adds the variables that give a compiler a zero-filled heap, which makes its results repeatable.
 * They crash a compiler that succeeds only because of what the heap held before, so use them only
 * where the command can be run again without them.
 */
void setup_add_zeroed_heap(struct arena *arena, struct strings *environment, enum heap_pages pages);
