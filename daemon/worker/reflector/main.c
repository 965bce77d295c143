/*
 * shaderd-reflector: the worker that describes a module's interface. It is a separate program so
 * that a hit never loads SPIRV-Cross, and so that a damaged module cannot crash the client.
 */
#include "daemon/worker/reflector/constants.h"
#include "daemon/worker/reflector/entry_points.h"
#include "daemon/worker/reflector/resources.h"
#include "daemon/worker/serve.h"

/*
 * Reflects one module. On success the result's `printed` is a JSON object, and on failure its
 * `cause` says why.
 */
static struct result answer(struct arena *arena, struct frame frame)
{
    struct result result = {0};
    if (!spirv_is_well_formed(frame.payload)) {
        result_fail(&result, OUTCOME_INVALID, "the file is not a SPIR-V module, or is cut short");
        return result;
    }

    struct declarations declarations;
    declarations_init(&declarations, frame.payload);
    json_t *report = json_object();
    const char *error = resources_report(report, &declarations, arena);
    if (error != NULL) {
        result_fail(&result, OUTCOME_INVALID, error);
    } else {
        constants_report(report, &declarations);
        entry_points_report(report, &declarations);
        struct buf text = {0};
        json_write(&text, report);
        result_succeed(&result, PRODUCT_NONE, SLICE(""));
        result.printed = arena_take(arena, &text);
    }
    json_decref(report);
    declarations_close(&declarations);
    return result;
}

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    return serve_loop(answer);
}
