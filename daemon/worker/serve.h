/* What every worker program does: answer the daemon, one task at a time, on stdin and stdout. */
#pragma once

#include "proto/message.h"

/* Answers one frame. What it puts in `arena` lasts until the answer has been sent. */
typedef struct result serve_fn(struct arena *arena, struct frame frame);

/* Checks that the first argument names this build, and sets up the process; or exits. */
void serve_start(int argc, char **argv);

/* Serves until the daemon hangs up, and returns the exit status. */
int serve_loop(serve_fn *answer);

/* Compiles one request, which has a source. The arena is as for serve_fn. */
typedef struct result serve_job_fn(struct arena *arena, const struct request *request);

/* Serves as serve_loop() does, for a worker that compiles. It applies each job's memory limit. */
int serve_jobs(serve_job_fn *compile);

/* Returns the answer to a job that no client could have sent. */
struct result serve_malformed_job(void);

/* Asks the daemon for the optimized form of a module. Empty if it has none. */
struct slice serve_ask_optimized(struct arena *arena, struct slice front_end_output);
