#include "client/exec/setups.h"

static void choose(struct chosen_setup *chosen, const struct setup *base,
                   const struct compiler *compiler)
{
    chosen->setup = *base;
    chosen->setup.settings.arena = (struct arena){0};
    chosen->setup.compiler = compiler;
    chosen->problem = setup_choose(&chosen->setup, compiler, NULL);
}

void setups_close(struct setups *setups)
{
    for (size_t i = 0; i < DIALECT_COUNT; i++)
        setup_close(&setups->by_dialect[i].setup);
    *setups = (struct setups){.base = setups->base};
}

struct chosen_setup *setups_get(struct setups *setups, const struct compiler *compiler)
{
    struct chosen_setup *chosen = &setups->by_dialect[compiler->dialect];
    if (chosen->setup.compiler == NULL)
        choose(chosen, setups->base, compiler);
    return chosen;
}

static bool is_current(const struct chosen_setup *chosen, const struct setup *base)
{
    if (chosen->problem == NULL)
        return setup_is_current(&chosen->setup);
    struct chosen_setup again;
    choose(&again, base, chosen->setup.compiler);
    const bool is_still_missing = again.problem != NULL;
    setup_close(&again.setup);
    return is_still_missing;
}

bool setups_are_current(const struct setups *setups)
{
    for (size_t i = 0; i < DIALECT_COUNT; i++) {
        const struct chosen_setup *chosen = &setups->by_dialect[i];
        if (chosen->setup.compiler != NULL && !is_current(chosen, setups->base))
            return false;
    }
    return true;
}
