/* A compiler's flags, for manifests and probes, which know nothing else of how they are spelled. */
#pragma once

#include "client/exec/task.h"

enum flag_kind {
    FLAG_SHARED, /* it suits any source */
    FLAG_TARGET, /* so does this, which names the environment or the version of SPIR-V */
    FLAG_STAGE,
    FLAG_PER_SOURCE, /* the language or an entry point */
};

struct flag {
    enum flag_kind kind;
    struct strings words;
};

/* With only `compiler` set, it holds no flags. Whatever is added later wins. */
struct compile_flags {
    const struct compiler *compiler;
    VEC(struct flag) others; /* all but the macros and the folders */
    struct strings defines;  /* NAME or NAME=VALUE */
    struct strings include_dirs;
    struct strings files; /* that flags named, and that were read */
};

/*
 * Adds the flag at `*index`, and leaves `*index` on its last word. A relative path in it starts at
 * `folder`. Returns what is wrong with it, or null.
 */
const char *compile_flags_take(struct compile_flags *flags, struct arena *arena,
                               struct sources *sources, const char *folder,
                               const struct strings *words, size_t *index);

/* The same for all of `words`, from the working folder. */
const char *compile_flags_parse(struct compile_flags *flags, struct arena *arena,
                                struct sources *sources, const struct strings *words);

/*
 * The same, for flags that must win over those that are there. The last flag wins but the first
 * folder does, so these folders go in front.
 */
const char *compile_flags_override(struct compile_flags *flags, struct arena *arena,
                                   struct sources *sources, const struct strings *words);

/* Whether the compiler's front end passed, and its optimizer did not. */
bool compile_failed_in_optimizer(const struct result *result);

void compile_flags_drop_optimizer(struct compile_flags *flags, struct arena *arena);
bool compile_flags_name_target(const struct compile_flags *flags);

/*
 * Returns the defines without those that a later define of the same name replaces, for a compiler
 * that would complain of a second value. An exact repeat stays.
 */
struct strings compile_flags_last_defines(const struct compile_flags *flags, struct arena *arena);

/* The flags for the probe `subject`: without macros, or a stage that was meant for another file. */
struct compile_flags compile_flags_for_probe(const struct compile_flags *flags, struct arena *arena,
                                             const char *subject);

/* All but the macros and the folders, as a request holds them and quoted as in a shell. */
const char *compile_flags_spell(const struct compile_flags *flags, struct arena *arena);

/* Returns the sources for the flags' compiler, which keep byte order marks if it accepts them. */
struct sources *compile_flags_sources(const struct compile_flags *flags, struct sources *sources);

/* Sets the task's request up to compile `source`. Borrows the flags. */
void compile_flags_apply(const struct compile_flags *flags, struct task *task,
                         const struct setup *setup, const char *source);

/* The arguments that make the compiler write `output` from `source`, quoted as in a shell. */
const char *compile_flags_line(const struct compile_flags *flags, struct arena *arena,
                               const char *source, const char *output);
