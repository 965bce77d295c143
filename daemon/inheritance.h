/*
 * A daemon that one client starts goes on to serve all clients. These functions discard the limits
 * and the environment that the daemon inherited from the first client.
 */
#pragma once

/*
 * Raises the daemon's resource limits and resets its priority and CPU affinity, as far as the
 * system allows.
 */
void inheritance_shed_limits(void);

/*
 * Empties the environment, except for the variables that shaderd's programs need in order to run.
 * If a variable may have been read when the process was loaded, as LD_* variables are, this
 * function executes `argv` again without the variable, and does not return. Call it before any
 * thread starts.
 */
void inheritance_shed_environment(char **argv);

/* Prevents the libraries that were preloaded into the daemon from being loaded into its workers. */
void inheritance_withhold_preloads(void);
