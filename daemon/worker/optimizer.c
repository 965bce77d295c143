#include "daemon/worker/optimizer.h"

#include "daemon/worker/serve.h"

static optimizer_run_fn *real_run;
static struct arena *armed_arena;
static struct slice stored_module;

void optimizer_init(optimizer_run_fn *real)
{
    real_run = real;
}

void optimizer_arm(struct arena *arena)
{
    armed_arena = arena;
}

struct slice optimizer_disarm(void)
{
    const struct slice module = stored_module;
    armed_arena = NULL;
    stored_module = (struct slice){0};
    return module;
}

bool optimizer_run(const struct cxx_optimizer *self, const uint32_t *words, size_t count,
                   struct cxx_vector *output, struct cxx_optimizer_options *options)
{
    if (armed_arena != NULL) {
        const struct slice input = {(const char *)words, count * sizeof *words};
        stored_module = serve_ask_optimized(armed_arena, input);
        armed_arena = NULL;
    }
    return stored_module.size > 0 || real_run(self, words, count, output, options);
}
