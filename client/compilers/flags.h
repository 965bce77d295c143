/*
 * Holds a compiler's flags, so that the code for manifests and probes need not know each compiler's
 * syntax.
 */
#pragma once

#include "client/exec/task.h"

enum flag_kind {
    FLAG_SHARED, /* suits any source */
    FLAG_TARGET, /* suits any source, and names the environment or the version of SPIR-V */
    FLAG_STAGE,
    FLAG_PER_SOURCE, /* names the language or an entry point */
};

struct flag {
    enum flag_kind kind;
    struct strings words;
};

/* A struct with only `compiler` set holds no flags. A later flag overrides an earlier one. */
struct compile_flags {
    const struct compiler *compiler;
    VEC(struct flag) others; /* all flags but the defines and the include folders */
    struct strings defines;  /* NAME or NAME=VALUE */
    struct strings include_dirs;
    struct strings files; /* the files that were read because a flag named them */
};

/*
 * Adds the flag at `*index`, and leaves `*index` on its last word. A relative path in the flag
 * starts at `folder`. Returns an error message, or null if the flag is valid.
 */
const char *compile_flags_take(struct compile_flags *flags, struct arena *arena,
                               struct sources *sources, const char *folder,
                               const struct strings *words, size_t *index);

/* Calls compile_flags_take() for all of `words`. Relative paths start at the working folder. */
const char *compile_flags_parse(struct compile_flags *flags, struct arena *arena,
                                struct sources *sources, const struct strings *words);

/*
 * Works like compile_flags_parse(), but the new flags override the existing ones. The new flags go
 * last, because a later flag wins. The new include folders go first, because an earlier folder is
 * searched first.
 */
const char *compile_flags_override(struct compile_flags *flags, struct arena *arena,
                                   struct sources *sources, const struct strings *words);

/* Returns whether the compiler's front end succeeded and its optimizer then failed. */
bool compile_failed_in_optimizer(const struct result *result);

void compile_flags_drop_optimizer(struct compile_flags *flags, struct arena *arena);
bool compile_flags_name_target(const struct compile_flags *flags);

/*
 * Returns the defines, leaving out each one that a later define of the same name overrides. This is
 * for a compiler that would complain of a second value, or ignore it. A define that is identical to
 * the last one of its name is kept.
 */
struct strings compile_flags_last_defines(const struct compile_flags *flags, struct arena *arena);

/*
 * Returns the flags with which to compile the probe `subject`. They leave out the defines, and any
 * stage or per-source flag that was meant for another file.
 */
struct compile_flags compile_flags_for_probe(const struct compile_flags *flags, struct arena *arena,
                                             const char *subject);

/*
 * Returns all flags but the defines and the include folders, in the form that a request holds and
 * quoted as in a shell.
 */
const char *compile_flags_spell(const struct compile_flags *flags, struct arena *arena);

/* Returns `sources`, or sources_keeping_bom() of it if the compiler accepts byte order marks. */
struct sources *compile_flags_sources(const struct compile_flags *flags, struct sources *sources);

/* Sets the task's request up to compile `source`. Borrows the flags. */
void compile_flags_apply(const struct compile_flags *flags, struct task *task,
                         const struct setup *setup, const char *source);

/*
 * Returns the arguments that make the compiler write `output` from `source`, quoted as in a shell.
 */
const char *compile_flags_line(const struct compile_flags *flags, struct arena *arena,
                               const char *source, const char *output);
