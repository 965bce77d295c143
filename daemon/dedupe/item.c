#include "daemon/dedupe/item.h"

struct word *vocabulary_word(struct vocabulary *vocabulary, struct slice text)
{
    struct word *word = table_get(&vocabulary->words, text);
    if (word == NULL) {
        word = ARENA_NEW(&vocabulary->arena, struct word, 1);
        word->text = arena_copy(&vocabulary->arena, text);
        table_put(&vocabulary->words, text, word);
    }
    return word;
}

void vocabulary_close(struct vocabulary *vocabulary)
{
    table_close(&vocabulary->words);
    arena_close(&vocabulary->arena);
}
