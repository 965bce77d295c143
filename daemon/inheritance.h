/* A daemon that one client starts serves all, so it gives up what it inherited from that one. */
#pragma once

/* Raises its limits, and resets its priority and its CPUs, as far as it is allowed to. */
void inheritance_shed_limits(void);

/*
 * Empties the environment, but for what the programs need to run. Variables that have taken effect
 * already are shed by running `argv` again, and then this does not return. Call it before any
 * thread starts.
 */
void inheritance_shed_environment(char **argv);

/* Keeps libraries that were loaded into this process out of the workers. */
void inheritance_withhold_preloads(void);
