/* What all of a client's requests have in common: the settings, and the chosen compiler. */
#pragma once

#include "client/exec/compiler.h"
#include "proto/program/settings.h"

struct setup {
    struct settings settings;
    /* The folder of shaderd's programs, or null for the folder of the running program. */
    const char *bin_folder;
    bool ends_soon; /* the process runs one batch and then exits */

    /* setup_choose() sets the members below. */
    const struct compiler *compiler;
    struct toolchain_ref toolchain;
    const char *program;    /* the toolchain's executable, or null if it has none */
    const char *typed_name; /* the compiler's name as the command line gave it, or null */
    /* The start of a shell command that repeats a compile. The compile's arguments follow it. */
    const char *command;
    const char *working_folder;
    const char *folder; /* the cache folder; null if there is no home folder to put it in */
    bool is_nested;     /* this process was started by a compiler that a client ran */
};

/* Reads the settings. The caller may then override them from command-line flags. */
void setup_init(struct setup *setup);
void setup_close(struct setup *setup);

/*
 * Chooses a toolchain of the kind `compiler`: the one that `name` names, or the one that the
 * settings ask for if `name` is null. The toolchain is never shaderd itself. All kinds of compiler
 * share the one `toolchain` setting, so a value that names another kind counts as `auto`. Returns
 * an error message about the settings or the name, or null on success.
 */
const char *setup_choose(struct setup *setup, const struct compiler *compiler, const char *name);

/*
 * Returns an error message if setup_choose() ignored the toolchain setting because it names another
 * kind of compiler, and otherwise null. The message says that `user`, the name of a command or
 * feature, cannot use that toolchain.
 */
const char *setup_check_kind(struct setup *setup, const char *user);

/* Returns whether the working folder and the compiler's file are unchanged since setup_choose(). */
bool setup_is_current(const struct setup *setup);

/*
 * Returns the path of the first program of that name on PATH that is not shaderd itself, or null.
 */
const char *setup_find_on_path(struct setup *setup, const char *name);

/*
 * Returns the executable that runs a command as typed, as for --help. For the `builtin` toolchain,
 * that is the glslc that was found when shaderd was built. Returns null if there is none.
 */
const char *setup_command_line_program(const struct setup *setup);

/* Returns the environment variables to add when a real compiler is run. */
struct strings setup_compiler_environment(struct arena *arena, const char *program);

enum heap_pages { HEAP_USUAL_PAGES, HEAP_HUGE_PAGES };

/*
 * Adds the variables that give a compiler a zero-filled heap, which makes its results repeatable. A
 * compiler that succeeds only because of leftover data in its heap may crash with these variables,
 * so use them only where the command can be run again without them.
 */
void setup_add_zeroed_heap(struct arena *arena, struct strings *environment, enum heap_pages pages);
