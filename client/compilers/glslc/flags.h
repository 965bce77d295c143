/* The flags of glslc that decide what a compile makes. Manifests and the C API take it too. */
#pragma once

#include "client/exec/task.h"
#include "proto/glslc_options.h"

/* A zero-filled struct holds no flags. */
struct glslc_flags {
    struct options options;
    struct strings defines;
    struct strings include_dirs;
    struct strings limit_files;
    const char *problem; /* the first flag that is not valid, in glslc's words */
};

/*
 * Parses the flag at `*index`, and leaves `*index` on its last argument. False if it is not one of
 * these. Paths are taken from `folder`, which may be "".
 */
bool glslc_flags_take(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                      const char *folder, const struct strings *arguments, size_t *index);

/* The same, where any other argument is a problem. */
void glslc_flags_take_only(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                           const char *folder, const struct strings *arguments, size_t *index);

/* Parses a list that holds nothing else. Check `problem` afterwards. */
void glslc_flags_parse(struct glslc_flags *flags, struct arena *arena, struct sources *sources,
                       const struct strings *arguments);

/* Only the options, and of them not the stage, the language or the entry point. */
struct glslc_flags glslc_flags_shared_options(const struct glslc_flags *flags, struct arena *arena);

/* Appends `more`, which then wins. */
void glslc_flags_extend(struct glslc_flags *flags, struct arena *arena,
                        const struct glslc_flags *more);

/* How `source_name` compiles to a module with these flags, which the result borrows. */
struct parsed_input glslc_flags_for_source(const struct glslc_flags *flags, struct arena *arena,
                                           const char *source_name);

/* Puts that in the task's request. */
void glslc_flags_apply(const struct glslc_flags *flags, struct task *task, const char *source_name);

/* The arguments that make glslc compile a request, quoted as in a shell. */
const char *glslc_flags_line(struct arena *arena, const struct request *request,
                             const char *output);

/* Sets the command that repeats a task which came from no command line. */
void glslc_flags_describe(struct task *task, const struct setup *setup);

/* The value of an option such as -oFILE or -o FILE; null if it is missing. */
const char *glslc_option_value(const struct strings *arguments, size_t *index, const char *option);
