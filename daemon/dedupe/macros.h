/*
 * What is known of the macros during one pass over a request: which are defined at this point, and
 * which names the compile could use at any point.
 *
 * A name is used if it occurs in text or in a condition that the compile may read, or in the body
 * of a macro whose name is used, or if pasting could form it. No macro is ever expanded to find
 * that out, so the set is larger than the compiler's own, and never smaller.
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

/* The state lives in the vocabulary's words, so only one struct may be in use for a vocabulary at a
 * time. */
void macros_init(struct macros *macros, struct vocabulary *vocabulary,
                 const struct language *language, struct arena *arena);

/* Forgets all definitions, as the compiler does for each module. Used names stay used. */
void macros_start_unit(struct macros *macros);

enum macro_state macros_state(const struct macros *macros, struct word *name);

/* Returns the macro's #define, or null if the macro has none or its body is not known. */
const struct item *macros_definition(const struct macros *macros, struct word *name);

/* Applies a #define or an #undef. `is_certain` is false if the compiler may leave it out. */
void macros_apply(struct macros *macros, const struct item *item, bool is_certain);

/* Applies a define from the command line. Its body may differ from the item's, unless `is_exact`.
 */
void macros_predefine(struct macros *macros, const struct item *item, bool is_exact);

void macros_use(struct macros *macros, const struct words *names);

/* Follows the bodies of used macros. Returns false if pasting makes that too much work. */
bool macros_settle(struct macros *macros);

/* These two need settled macros. A name is read if it is used, or if a directive names it. */
bool macros_is_used(const struct macros *macros, struct word *name);
bool macros_is_read(const struct macros *macros, struct word *name);
