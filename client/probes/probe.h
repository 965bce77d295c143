/* Finds out whether the toolchain can really build a feature: by building a shader that uses it. */
#pragma once

#include "client/compilers/flags.h"
#include "client/exec/route.h"

/* These are the command's exit statuses. */
enum probe_answer { PROBE_YES, PROBE_NO, PROBE_UNKNOWN };

enum probe_step { STEP_NONE, STEP_FRONT_END, STEP_OPTIMIZER, STEP_VALIDATOR };

struct probe_result {
    enum probe_answer answer;
    enum probe_step failed_step;
    const char *message;          /* why not; or, for a yes, why it was not validated; or null */
    bool is_name_only;            /* no shader ships for the extension, so it was only enabled */
    const char *vulkan_extension; /* the one that matches; null for a file */
    struct strings headers;       /* that a file included */
};

/* Whether `subject` is an extension's name, and not a path. */
bool probe_is_extension(const char *subject);

/* `subject` is an extension, or the path of a shader. `setup` is of the flags' compiler. */
struct probe_result probe_run(struct route *route, const struct setup *setup,
                              struct sources *sources, struct arena *arena, const char *subject,
                              const struct compile_flags *flags);

const char *probe_step_name(enum probe_step step);
