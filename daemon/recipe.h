/*
 * What went into a request that missed, in brief, so that it can be compared with earlier ones.
 *
 *   recipe     ::= source_name output_name working_folder recaches ingredient*
 *   ingredient ::= kind name value label
 */
#pragma once

#include "daemon/toolchain/identity.h"

/* These numbers are stored: add to the end. */
enum ingredient_kind {
    INGREDIENT_TOOLCHAIN,
    INGREDIENT_FLAG,
    INGREDIENT_DEFINE,
    INGREDIENT_FILE,
    INGREDIENT_PATH,
};

struct ingredient {
    enum ingredient_kind kind;
    const char *name; /* pairs it with its like in another recipe */
    const char *value;
    const char *label; /* what to call it; may be "" */
};

struct recipe {
    const char *source_name;
    const char *output_name;
    const char *working_folder;
    bool recaches;
    VEC(struct ingredient) ingredients;
};

/* Equal for requests that are worth comparing. */
int64_t recipe_family(const struct request *request);

struct slice recipe_encode(struct arena *arena, const struct request *request,
                           const struct identity *identity);

/* The recipe points into `bytes`. */
bool recipe_decode(struct arena *arena, struct slice bytes, struct recipe *recipe);
