/*
 * The loop that every worker program runs. It reads the daemon's messages from standard input, and
 * answers them one at a time on standard output.
 */
#pragma once

#include "proto/message.h"

/* Answers one frame. Memory from `arena` stays valid until the answer has been sent. */
typedef struct result serve_fn(struct arena *arena, struct frame frame);

/*
 * Sets up the worker's process. Exits unless the first argument is BUILD_NAME, which shows that the
 * daemon comes from the same build of shaderd.
 */
void serve_start(int argc, char **argv);

/* Serves the daemon until it closes the connection, and returns the exit status. */
int serve_loop(serve_fn *answer);

/* Compiles one request, which has at least one file. The arena is as for serve_fn. */
typedef struct result serve_job_fn(struct arena *arena, const struct request *request);

/* Works like serve_loop(), for a worker that compiles, and applies each job's memory limit. */
int serve_jobs(serve_job_fn *compile);

/* Returns the failure with which a worker answers a malformed job. */
struct result serve_malformed_job(void);

/*
 * Asks the daemon for the optimized form of a module. Returns an empty slice if the daemon has
 * none.
 */
struct slice serve_ask_optimized(struct arena *arena, struct slice front_end_output);
