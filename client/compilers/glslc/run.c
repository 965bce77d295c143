/* Runs a real glslc on a miss, and reads its messages. */
#include "client/compilers/glslc/operations.h"

#include <stdlib.h>
#include <string.h>

struct strings glslc_run_arguments(struct arena *arena, const struct request *request,
                                   const char *depfile)
{
    struct strings arguments = {0};
    VEC_PUSH(arena, &arguments, "-MD");
    VEC_PUSH(arena, &arguments, "-MF");
    VEC_PUSH(arena, &arguments, depfile);
    if (request->product == PRODUCT_DISASSEMBLY || request->product == PRODUCT_PREPROCESSED)
        VEC_PUSH(arena, &arguments, request->product == PRODUCT_DISASSEMBLY ? "-S" : "-E");
    return arguments;
}

/* Takes the counts from a closing "1 warning and 2 errors generated.", and drops that line. */
static void take_summary(struct arena *arena, struct result *result)
{
    const struct slice text = slice_trim(result->diagnostics);
    struct slice last = text;
    for (struct slice rest = text; slice_split(&rest, '\n', &last);)
        continue;
    const char *line = arena_copy(arena, last).data;
    const char *ending = strrchr(line, ' ');
    if (ending == NULL || !text_equal(ending, " generated.") || strtoul(line, NULL, 10) == 0)
        return;
    const char *second = strstr(line, " and ");
    if (strstr(line, " warning") != NULL)
        result->warnings = (uint32_t)strtoul(line, NULL, 10);
    if (strstr(line, " error") != NULL)
        result->errors =
            (uint32_t)strtoul(second != NULL ? second + strlen(" and ") : line, NULL, 10);
    result->diagnostics.size = (size_t)(last.data - result->diagnostics.data);
}

void glslc_read_messages(struct arena *arena, const struct request *request, struct result *result)
{
    (void)request;
    /*
     * These warnings are about the command line, so they are not stored. glslc_emit() prints them
     * for each caller.
     */
    for (struct slice line;
         slice_starts_with(result->diagnostics, SLICE("glslc: warning: names containing"));)
        slice_split(&result->diagnostics, '\n', &line);
    take_summary(arena, result);
    const struct slice text = result->diagnostics;
    if (result->outcome != OUTCOME_ERROR)
        return;
    if (result->exit_status != EXIT_FAILURE) {
        result_fail(result, OUTCOME_CRASH,
                    arena_printf(arena, "the compiler exited with status %u", result->exit_status));
    } else if (slice_starts_with(text, SLICE("glslc: error: '")) &&
               (slice_contains(text, SLICE(" -fshader-stage ")) ||
                slice_contains(text, SLICE("file not recognized")))) {
        result->diagnostics = SLICE("");
        result_fail(result, OUTCOME_NO_STAGE, NULL);
    } else if (slice_starts_with(text, SLICE("glslc: error: "))) {
        result_fail(result, OUTCOME_UNSUPPORTED, "the compiler did not take the command");
    }
}
