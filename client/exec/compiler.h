/*
 * All that the client knows of one kind of compiler, as a table of facts and operations. Each
 * folder in client/compilers/ fills in one such table. The rules for includes and for keys are in
 * proto/dialect.h, because the daemon needs them too.
 */
#pragma once

#include "client/includes/candidate_search.h"
#include "proto/result.h"

struct compile_flags;
struct invocation;

/* A file that a command line should make. */
struct expected_output {
    const char *path; /* "-" for standard output; null if the path is not known */
    enum product product;
    /* The whole command was understood, so a successful run must write this product here. */
    bool is_certain;
};

/* What a command line asks for one input. The fields are those of a request; paths are as typed. */
struct parsed_input {
    enum product product;
    struct strings flags;
    struct strings defines;
    /*
     * The flags and the defines as a manifest would list them to get the same module. For glslang,
     * that form has no -U and no text output, and every define comes after the flags.
     */
    struct strings module_flags;
    struct strings module_defines;
    struct strings include_dirs;
    const char *source_name;
    const char *path_effect; /* as in struct request */
    const char *extension;   /* of the main output's file, such as "dxil"; null for "spv" */
    bool is_debug;
    bool is_stdin;
    /*
     * Compiling with `module_flags` and `module_defines` may give a different module than the
     * command does, because they do not keep the order of the defines.
     */
    bool orders_defines;
    bool may_embed_command; /* the module may hold the arguments and the working folder */
    /*
     * The main output. Its product may differ from `product`, as when a module is written as hex.
     */
    struct expected_output output;

    /* Only for a dialect that lists candidates; see client/compilers/listed_outputs.h. */
    struct request_outputs outputs;
    VEC(struct expected_output) more_outputs; /* the typed paths of all outputs but the first */
    bool shows_location;
};

/*
 * A parsed command line. A compiler's parser may embed this struct in a larger one, which holds
 * whatever else that compiler's operations need.
 */
struct parsed_command {
    /* Why the command is not an ordinary compile that shaderd can cache, or null if it is one. */
    const char *why_not_plain;
    VEC(struct parsed_input) inputs; /* may be incomplete if `why_not_plain` is set */
};

struct compiler {
    enum dialect dialect;
    /* The programs that the toolchain `auto` looks for, in order. Each list ends with null. */
    const char *const *names_in_sdk;
    const char *const *names_on_path;
    struct strings probe_flags; /* the default flags of a probe */
    const char *no_optimizer_flag;
    bool escapes_depfile; /* the compiler escapes names in a depfile, as make needs */
    bool writes_depfile_on_error;
    bool ignores_closed_stdout; /* the compiler succeeds even if it cannot write its messages */
    bool reads_unwritten_heap;  /* results are repeatable only on a zero-filled heap */
    /* The compiler accepts byte order marks, so they are not stripped from a manifest's sources. */
    bool accepts_bom;
    /*
     * The environment variables that change the compiler's results. The list ends with null, and
     * may itself be null.
     */
    const char *const *variables;
    struct candidate_rules candidates; /* only for a dialect that lists candidates */

    /*
     * Returns whether a program with an unknown name is this compiler, or a script that runs it.
     * `program` holds the bytes of the program's file. May be null.
     */
    bool (*recognize)(struct arena *arena, struct slice program, const struct strings *arguments);

    /*
     * Parses a command line. The parser reads no source and no standard input. It may read a file
     * of options, through `sources`. `folder` is where the command was typed, or "". The result
     * borrows the arguments.
     */
    const struct parsed_command *(*parse)(struct arena *arena, struct sources *sources,
                                          const char *folder, const struct strings *arguments);

    /* Adds one flag of a manifest or a probe, as compile_flags_take() describes. */
    const char *(*take_flag)(struct compile_flags *flags, struct arena *arena,
                             struct sources *sources, const char *folder,
                             const struct strings *words, size_t *index);

    /* Returns the input that compiles `source` to a module. The result borrows the flags. */
    struct parsed_input (*apply_flags)(const struct compile_flags *flags, struct arena *arena,
                                       const char *source);

    /* Makes a parsed invocation's tasks, and loads their sources. */
    void (*prepare)(struct invocation *invocation, struct sources *sources);

    /*
     * Returns the arguments that make the real compiler write both the request's product and a
     * depfile at the path `depfile`. They go before the request's own arguments. A dialect that
     * lists candidates may leave this null.
     */
    struct strings (*run_arguments)(struct arena *arena, const struct request *request,
                                    const char *depfile);

    /*
     * Runs after the real compiler has run. Removes from the result's messages the parts that
     * `emit` adds for each caller, and distinguishes a compile error from a command that the
     * compiler refused. May be null.
     */
    void (*read_messages)(struct arena *arena, const struct request *request,
                          struct result *result);

    /*
     * Checks the depfile of a run, for a dialect that lists candidates. If the dialect makes its
     * callers' depfiles from the result's trace, the operation also sets that trace. Returns false
     * if the depfile lists a file that is not a candidate. May be null.
     */
    bool (*read_depfile)(struct arena *arena, const struct request *request, struct slice depfile,
                         struct result *result);

    /*
     * Rewrites `output`, which a run with the arguments `used` made, into what a run with `wanted`
     * would have made. Returns `output` unchanged if that cannot be done. The operation is null if
     * no output holds the arguments.
     */
    struct slice (*restore_arguments)(struct arena *arena, enum product product,
                                      struct slice output, const struct strings *used,
                                      const struct strings *wanted);

    /*
     * Returns the file name of an OUTPUT_IN_FOLDER, as the main output states it, or null. The
     * operation is null for a compiler that has no such output.
     */
    const char *(*name_output)(struct arena *arena, struct slice main_output);

    /*
     * Converts `bytes`, the output at `index`, to the form in which a result stores it. Returns an
     * empty slice if the output cannot be converted. May be null, if every output is stored as the
     * compiler wrote it.
     */
    struct slice (*store_output)(struct arena *arena, const struct request *request, size_t index,
                                 struct slice bytes);

    /*
     * Writes the output at `index` from `bytes`, which is in the form that `store_output` gives,
     * and returns 0 or an errno value. `paths` has the typed path of each output. May be null, if
     * every output is simply written.
     */
    int (*write_output)(struct arena *arena, const struct request *request, size_t index,
                        const char *const *paths, struct slice bytes);

    /* Writes what the real compiler would have, as invocation_emit() describes. */
    int (*emit)(struct invocation *invocation, struct buf *errors);
};
