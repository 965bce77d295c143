/* A compiler's flags, for manifests and probes, which know nothing else of how they are spelled. */
#pragma once

#include "client/compilers/glslc/flags.h"

/* A zero-filled struct holds no flags. Whatever is added later wins. */
struct compile_flags {
    struct glslc_flags glslc;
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

/* The macros, as NAME or NAME=VALUE; the folders to search; and the files that flags name. */
struct strings *compile_flags_defines(struct compile_flags *flags);
struct strings *compile_flags_include_dirs(struct compile_flags *flags);
const struct strings *compile_flags_files(const struct compile_flags *flags);

void compile_flags_drop_optimizer(struct compile_flags *flags, struct arena *arena);
bool compile_flags_name_target(const struct compile_flags *flags);

/* The flags for the probe `subject`: without macros, or a stage that was meant for another file. */
struct compile_flags compile_flags_for_probe(const struct compile_flags *flags, struct arena *arena,
                                             const char *subject);

/* All but the macros and the folders, in a fixed order and quoted as in a shell. */
const char *compile_flags_spell(const struct compile_flags *flags, struct arena *arena);

/* Sets the task's request up to compile `source`. Borrows the flags. */
void compile_flags_apply(const struct compile_flags *flags, struct task *task,
                         const struct setup *setup, const char *source);

/* The arguments that make the compiler write `output` from `source`, quoted as in a shell. */
const char *compile_flags_line(const struct compile_flags *flags, struct arena *arena,
                               const char *source, const char *output);
