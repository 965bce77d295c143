#include "daemon/server/tokens.h"

#include "proto/base/mem.h"
#include "proto/platform/file.h"

#include <ctype.h>
#include <openssl/crypto.h>
#include <string.h>

enum { MAX_FILE_SIZE = 64 << 10 };

static enum access access_of(const struct tokens *tokens, struct slice offered)
{
    const struct sha256 digest = sha256_of(offered);
    unsigned access = ACCESS_NONE;
    for (size_t i = 0; i < tokens->count; i++) {
        const unsigned matches =
            CRYPTO_memcmp(&digest, &tokens->items[i].digest, sizeof digest) == 0;
        access |= matches * tokens->items[i].access;
    }
    return (enum access)access;
}

static bool fits_a_header(struct slice token)
{
    for (size_t i = 0; i < token.size; i++) {
        if (!isprint((unsigned char)token.data[i]))
            return false;
    }
    return true;
}

const char *tokens_load(struct tokens *tokens, struct arena *arena, const char *path,
                        enum access access)
{
    struct slice text;
    const int error = file_read(arena, path, MAX_FILE_SIZE, &text);
    if (error != 0)
        return arena_printf(arena, "cannot read %s: %s", path, strerror(error));
    const size_t before = tokens->count;
    for (struct slice rest = slice_without_bom(text), line; slice_split(&rest, '\n', &line);) {
        const struct slice token = slice_trim(line);
        if (!fits_a_header(token))
            return arena_printf(arena, "%s: a token must be printable ASCII", path);
        if (access_of(tokens, token) != ACCESS_NONE && access_of(tokens, token) != access)
            return arena_printf(arena, "%s: the read and write tokens must differ", path);
        if (token.size > 0)
            VEC_PUSH(arena, tokens, (struct token){sha256_of(token), access});
    }
    OPENSSL_cleanse(mem_unconst(text.data), text.size);
    return tokens->count > before ? NULL : arena_printf(arena, "%s holds no token", path);
}

enum access tokens_check(const struct tokens *tokens, const char *offered)
{
    if (tokens->count == 0)
        return ACCESS_WRITE;
    return offered != NULL ? access_of(tokens, slice_of(offered)) : ACCESS_NONE;
}
