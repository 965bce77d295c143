#include "daemon/dedupe/macros.h"

enum { MAX_PASTED_SIZE = 128, MAX_PASTING_ROUNDS = 16 };

struct definition {
    const struct item *item;
    struct definition *next;
};

void macros_init(struct macros *macros, struct vocabulary *vocabulary,
                 const struct language *language, struct arena *arena)
{
    *macros = (struct macros){.vocabulary = vocabulary, .language = language, .arena = arena};
    macros->request_round = ++vocabulary->last_stamp;
}

void macros_start_unit(struct macros *macros)
{
    macros->unit_round = ++macros->vocabulary->last_stamp;
}

/* Returns the word, after clearing what an earlier request left in it. */
static struct word *in_request(const struct macros *macros, struct word *word)
{
    if (word->request_round != macros->request_round) {
        word->request_round = macros->request_round;
        word->is_used = word->is_named = false;
        word->unused_definitions = NULL;
    }
    return word;
}

/*
 * Returns the word, after resetting its macro state if that state is from an earlier translation
 * unit.
 */
static struct word *in_unit(const struct macros *macros, struct word *word)
{
    if (word->unit_round != macros->unit_round) {
        word->unit_round = macros->unit_round;
        word->state =
            language_reserves(macros->language, word->text.data) ? MACRO_UNKNOWN : MACRO_UNDEFINED;
        word->definition = NULL;
    }
    return word;
}

enum macro_state macros_state(const struct macros *macros, struct word *name)
{
    return in_unit(macros, name)->state;
}

const struct item *macros_definition(const struct macros *macros, struct word *name)
{
    return in_unit(macros, name)->definition;
}

static void remember_body(struct macros *macros, const struct item *item)
{
    struct word *name = in_request(macros, item->name);
    struct definition *definition = ARENA_NEW(macros->arena, struct definition, 1);
    *definition = (struct definition){item, name->unused_definitions};
    name->unused_definitions = definition;
    VEC_PUSH(macros->arena, name->is_used ? &macros->pending : &macros->defined, name);
}

/*
 * Updates the macro's state for a #define or an #undef. A name that the compiler may predefine
 * stays unknown, because the compiler may refuse to change it.
 */
static void set_state(struct macros *macros, const struct item *item, bool is_certain)
{
    struct word *name = in_unit(macros, item->name);
    const enum macro_state state = item->kind == ITEM_DEFINE ? MACRO_DEFINED : MACRO_UNDEFINED;
    if (is_certain && !item->may_be_ignored &&
        (name->state != MACRO_UNKNOWN || !language_reserves(macros->language, name->text.data))) {
        name->state = state;
        name->definition = state == MACRO_DEFINED ? item : NULL;
        return;
    }
    if (name->definition != item)
        name->definition = NULL;
    if (name->state != state)
        name->state = MACRO_UNKNOWN;
}

void macros_apply(struct macros *macros, const struct item *item, bool is_certain)
{
    in_request(macros, item->name)->is_named = true;
    set_state(macros, item, is_certain);
    if (item->kind == ITEM_DEFINE)
        remember_body(macros, item);
}

/*
 * If the command line defines a name twice, the body counts as unknown and the name counts as read.
 * Compilers disagree on which define wins, and some complain of the second.
 */
void macros_predefine(struct macros *macros, const struct item *item, bool is_exact)
{
    const bool is_new = macros_state(macros, item->name) == MACRO_UNDEFINED;
    in_request(macros, item->name)->is_named |= !is_new;
    set_state(macros, item, true);
    if (!is_new || !is_exact)
        item->name->definition = NULL;
    remember_body(macros, item);
}

static void use_word(struct macros *macros, struct word *name)
{
    in_request(macros, name)->is_used = true;
    if (name->unused_definitions != NULL)
        VEC_PUSH(macros->arena, &macros->pending, name);
}

void macros_use(struct macros *macros, const struct words *names)
{
    for (size_t i = 0; i < names->count; i++) {
        if (!in_request(macros, names->items[i])->is_used)
            use_word(macros, names->items[i]);
    }
}

static void visit_pending_bodies(struct macros *macros)
{
    while (macros->pending.count > 0) {
        struct word *name = macros->pending.items[--macros->pending.count];
        for (; name->unused_definitions != NULL;
             name->unused_definitions = name->unused_definitions->next) {
            const struct item *item = name->unused_definitions->item;
            macros_use(macros, &item->words);
            macros->pastes |= item->pastes;
            macros->opens_call |= item->open_calls.count > 0;
        }
    }
}

static bool is_used_text(const struct macros *macros, struct slice text)
{
    const struct word *word = table_get(&macros->vocabulary->words, text);
    return word != NULL && word->request_round == macros->request_round && word->is_used;
}

/*
 * Returns whether token pasting could form `name`, that is, whether `name` is a concatenation of
 * used names and digits.
 */
static bool can_be_pasted(const struct macros *macros, struct slice name)
{
    if (name.size > MAX_PASTED_SIZE)
        return true;
    bool is_cut[MAX_PASTED_SIZE + 1] = {true};
    for (size_t start = 0; start < name.size; start++) {
        is_cut[start + 1] |= is_cut[start] && name.data[start] <= '9';
        for (size_t end = start + 1; is_cut[start] && end <= name.size; end++)
            is_cut[end] =
                is_cut[end] || is_used_text(macros, (struct slice){name.data + start, end - start});
    }
    return is_cut[name.size];
}

bool macros_is_used(const struct macros *macros, struct word *name)
{
    return in_request(macros, name)->is_used ||
           (macros->pastes && can_be_pasted(macros, name->text));
}

bool macros_is_read(const struct macros *macros, struct word *name)
{
    return macros_is_used(macros, name) || name->is_named;
}

bool macros_settle(struct macros *macros)
{
    for (unsigned round = 0; round < MAX_PASTING_ROUNDS; round++) {
        visit_pending_bodies(macros);
        for (size_t i = 0; macros->pastes && i < macros->defined.count; i++) {
            struct word *name = macros->defined.items[i];
            if (!name->is_used && can_be_pasted(macros, name->text))
                use_word(macros, name);
        }
        if (macros->pending.count == 0)
            return true;
    }
    return false;
}
