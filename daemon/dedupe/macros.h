/*
 * What is known of the macros during one pass over a request: which are defined at this point, and
 * which names the compile could use at any point.
 *
 * A name is used if it occurs in text or in a condition that the compile may read, or in the body
 * of a macro whose name is used, or if pasting could form it. No macro is ever expanded to find
 * that out, so the used names are a superset of the names that the compiler really looks up.
 */
#pragma once

#include "daemon/dedupe/item.h"
#include "daemon/dedupe/language.h"

struct macros {
    struct vocabulary *vocabulary;
    const struct language *language;
    struct arena *arena;
    uint64_t request_round;
    uint64_t unit_round;
    struct words defined; /* every name that had a definition at some point */
    struct words pending; /* used names whose bodies are still to be visited */
    bool pastes;          /* a used macro pastes tokens */
    bool opens_call;      /* a used macro leaves a parenthesis open */
};

/*
 * The state of each macro is stored in its struct word, so only one struct macros at a time may use
 * a vocabulary.
 */
void macros_init(struct macros *macros, struct vocabulary *vocabulary,
                 const struct language *language, struct arena *arena);

/*
 * Starts a translation unit. Forgets all definitions, as the compiler does for each module, but not
 * which names are used.
 */
void macros_start_unit(struct macros *macros);

enum macro_state macros_state(const struct macros *macros, struct word *name);

/* Returns the macro's #define, or null if the macro has none or its body is not known. */
const struct item *macros_definition(const struct macros *macros, struct word *name);

/* Applies a #define or an #undef. `is_certain` is false if an #if may skip the directive. */
void macros_apply(struct macros *macros, const struct item *item, bool is_certain);

/*
 * Applies a define from the command line. If `is_exact` is false, the compiler may give the macro
 * another body than `item` has, so the body counts as unknown.
 */
void macros_predefine(struct macros *macros, const struct item *item, bool is_exact);

void macros_use(struct macros *macros, const struct words *names);

/*
 * Marks as used every name in the body of a used macro, and every macro name that token pasting
 * could form, until nothing changes. Returns false if that takes too many rounds.
 */
bool macros_settle(struct macros *macros);

/*
 * Call these two functions only after macros_settle(). A name counts as read if it is used, if a
 * #define or an #undef names it, or if the command line redefines it.
 */
bool macros_is_used(const struct macros *macros, struct word *name);
bool macros_is_read(const struct macros *macros, struct word *name);
