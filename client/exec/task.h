/* A task is one compile on the client's side. It holds the request, and later the reply. */
#pragma once

#include "client/exec/setup.h"
#include "client/includes/sources.h"
#include "proto/base/list.h"
#include "proto/message.h"

#define STDIN_NAME "<stdin>"

/* A command line as typed, for when only the real compiler can answer. */
struct typed_command {
    const char *program; /* null if there is none to run */
    const char *name;    /* the program's argv[0], which glslang prints in its usage errors */
    struct strings arguments;
    const struct slice *input; /* standard input, if it has been read already */
    VEC(struct expected_output) outputs;
};

enum task_state { TASK_UNSENT, TASK_SENT, TASK_DONE };

struct task {
    struct arena arena;
    const struct compiler *compiler;
    struct request request;
    struct sources *sources;
    struct source *source;
    const struct typed_command *typed; /* may be null */
    /* The arguments as typed, if the compiler may copy them into a module's debug information. */
    struct strings embedded_arguments;
    /* The paths that a worker asked for, and that were not among the candidates. */
    struct strings missed_paths;

    enum task_state state;
    struct reply reply;
    /* All headers in the real compiler's depfile. Set only if the scan missed one of them. */
    struct strings unscanned;

    /* The members below belong to the batch that runs the task. */
    struct list link;
    uint32_t id;
    unsigned retries;
    struct run *run;
    struct result *typed_result; /* kept, so that a typed command runs only once */
    /* How the offered fork server did. The client reports this to the daemon. */
    enum fork_outcome fork_outcome;
    /*
     * The command may block on a pipe, so it runs before the daemon gets the request, and holds no
     * job slot.
     */
    bool is_offline;
    /* This client has run the compiler since the request was last sent. */
    bool has_run;
};

/* Initializes the task from the setup. The caller then calls task_set_input(). */
void task_init(struct task *task, const struct setup *setup);
void task_close(struct task *task);

/*
 * Gives the request the flags, defines, include folders, source path and outputs of `input`, and
 * borrows them.
 */
void task_set_input(struct task *task, const struct parsed_input *input);

/*
 * For a task that came from no command line, sets `request.command` to a shell command that repeats
 * the compile. Returns the compiler's arguments in that command.
 */
struct strings task_set_command(struct task *task, const struct setup *setup);

/* Sets the arguments that the module is to hold, if the compiler embeds any. Borrows them. */
void task_embed_arguments(struct task *task, const struct strings *arguments);

/* Completes the request with `source` and its includes. If they exceed a limit, the task fails. */
void task_load(struct task *task, struct sources *sources, struct source *source);

/*
 * Sets the files of `request`, which is the task's or a copy of it, by the rules of the task's
 * compiler. Returns a message if they exceed a limit, and otherwise null.
 */
const char *task_find_files(const struct task *task, struct request *request, struct arena *arena,
                            struct sources *sources);

/*
 * Reads the source that the request names, and calls task_load(). Returns 0, or the errno value of
 * the failed read.
 */
int task_load_file(struct task *task, struct sources *sources);

/* Works like task_load_file(), but fails the task if the source cannot be read. */
void task_load_or_fail(struct task *task, struct sources *sources);

/* Ends the task without a compile. */
void task_fail(struct task *task, enum outcome outcome, const char *cause);

/* Turns the task into a request to run the typed command. */
void task_pass_through(struct task *task, const char *reason);
bool task_is_passthrough(const struct task *task);

/* Returns whether the task got its reply without a compile of its own. */
bool task_was_cached(const struct task *task);

/*
 * Returns the headers that the compile read, as the compiler spells them. For a dialect that lists
 * candidates, these are all the files that it could have read.
 */
struct strings task_headers(struct task *task);

/* Appends the compiler's messages, and then calls task_put_cause(). */
void task_put_messages(const struct task *task, struct buf *out);

/* Appends shaderd's own line on a failure that the compiler's messages do not explain. */
void task_put_cause(const struct task *task, struct buf *out);
