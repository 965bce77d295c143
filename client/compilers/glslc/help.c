#include "client/compilers/glslc/help.h"

#include "build_config.h"
#include "proto/glslc_limits.h"

static const char usage[] =
    "shaderd-glslc - glslc's command line, on resident compilers and a cache\n"
    "\n"
    "Usage: shaderd-glslc [options] file...\n"
    "\n"
    "  -o FILE                 the output; - for standard output\n"
    "  -c, -S, -E              one module per input; assembly; preprocessed text\n"
    "  -mfmt=bin|num|c         the form of a module\n"
    "  -DNAME[=VALUE], -I DIR  a macro; a folder to search for includes\n"
    "  -O, -Os, -O0, -g        optimization; debug information\n"
    "  -w, -Werror             no warnings; warnings as errors\n"
    "  -M, -MD, -MF FILE, -MT TARGET\n"
    "                          make rules for the includes\n"
    "  -fshader-stage=STAGE, -x glsl|hlsl, -fentry-point=NAME\n"
    "                          for the inputs that follow\n"
    "  --target-env=ENV, --target-spv=VERSION, -std=VERSION\n"
    "  -flimit='NAME N', -flimit-file FILE, --show-limits\n"
    "\n"
    "It also takes glslc's other -f options. See shaderd-glslc(1).\n"
    "\n"
    "Example:\n"
    "  shaderd-glslc -O -DTILE=16 matmul.comp -o matmul.spv\n";

struct slice glslc_help(struct arena *arena, enum glslc_goal goal)
{
    if (goal == GOAL_HELP)
        return SLICE(usage);
    if (goal == GOAL_VERSION)
        return SLICE("shaderd-glslc " VERSION "\n");
    struct buf limits = {0};
    resource_limits_put_defaults(&limits);
    return arena_take(arena, &limits);
}
