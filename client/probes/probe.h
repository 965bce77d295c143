/* Finds out whether the toolchain can really build a feature: by building a shader that uses it. */
#pragma once

#include "client/compilers/flags.h"
#include "client/exec/route.h"

/* These values are also the exit statuses of the probe command. */
enum probe_answer { PROBE_YES, PROBE_NO, PROBE_UNKNOWN };

enum probe_step { STEP_NONE, STEP_FRONT_END, STEP_OPTIMIZER, STEP_VALIDATOR };

struct probe_result {
    enum probe_answer answer;
    enum probe_step failed_step;
    /*
     * For a no or unknown answer, the reason. For a yes, why the module was not validated. May be
     * null.
     */
    const char *message;
    bool is_name_only; /* shaderd has no probe for the extension, so it only tried #extension */
    const char *vulkan_extension; /* the matching Vulkan extension; null for a file */
    struct strings headers;       /* the headers that a probed file included */
};

/* Returns whether `subject` is an extension's name, and not a path. */
bool probe_is_extension(const char *subject);

struct probe {
    const char *subject; /* the name of an extension, or the path of a shader */
    struct compile_flags flags;
    const struct setup *setup; /* for the compiler of `flags` */
    struct probe_result result;
};

/* Runs the probes as one batch, and sets their results, which are allocated in `arena`. */
void probes_run(struct route *route, struct sources *sources, struct arena *arena,
                struct probe *probes, size_t count);

const char *probe_step_name(enum probe_step step);
