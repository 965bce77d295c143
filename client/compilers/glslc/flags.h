/*
 * Parses the glslc flags that affect a compile's result. The wrapper, manifests and the C API all
 * use this parser.
 */
#pragma once

#include "client/exec/task.h"
#include "proto/glslc_options.h"

/* The flags that have been parsed so far. A zero-filled struct holds none. */
struct glslc_flags {
    struct options options;
    struct strings defines;
    struct strings include_dirs;
    struct strings limit_files;
    const char *problem; /* glslc's error message for the first invalid flag, or null */
};

/*
 * Parses the flag at `*index`, and leaves `*index` on its last argument. Returns false if the
 * argument is not a flag that affects the compile. Relative paths start at `folder`, which may be
 * "".
 */
bool glslc_flags_take(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                      const char *folder, const struct strings *arguments, size_t *index);

/* Parses a list of flags that must all affect the compile. Check `flags->problem` afterwards. */
void glslc_flags_parse(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                       const struct strings *arguments);

/* Returns the input that compiles `source_name` to a module. The result borrows the flags. */
struct parsed_input glslc_flags_for_source(const struct glslc_flags *flags, struct arena *arena,
                                           const char *source_name);

/* Sets the task's request up to compile `source_name` with these flags. */
void glslc_flags_apply(const struct glslc_flags *flags, struct task *task, const char *source_name);

/* These functions implement the `take_flag` and `apply_flags` operations of struct compiler. */
const char *glslc_take_flag(struct compile_flags *flags, struct arena *arena,
                            struct sources *sources, const char *folder,
                            const struct strings *words, size_t *index);
struct parsed_input glslc_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                      const char *source);

/* Returns the value of an option such as -oFILE or -o FILE, or null if the value is missing. */
const char *glslc_option_value(const struct strings *arguments, size_t *index, const char *option);
