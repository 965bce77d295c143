#include "cache/sha256.h"

#include "proto/base/mem.h"
#include "proto/platform/file.h"

#include <errno.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

enum { READ_SIZE = 64 << 10 };

struct sha256 sha256_of(struct slice bytes)
{
    struct sha256 digest;
    mem_check(SHA256((const unsigned char *)bytes.data, bytes.size, digest.bytes));
    return digest;
}

int sha256_of_file(const char *path, struct sha256 *digest, sha256_part_fn *on_part, void *context)
{
    struct handle file;
    int error = file_open(path, OPEN_TO_READ, &file);
    if (error != 0)
        return error;
    EVP_MD_CTX *state = mem_check(EVP_MD_CTX_new());
    bool is_sound = EVP_DigestInit(state, EVP_sha256()) == 1;
    char part[READ_SIZE];
    for (size_t size;
         is_sound && (error = handle_read(file, part, sizeof part, &size)) == 0 && size > 0;) {
        is_sound = EVP_DigestUpdate(state, part, size) == 1;
        if (on_part != NULL)
            on_part(context, (struct slice){part, size});
    }
    is_sound = is_sound && EVP_DigestFinal(state, digest->bytes, NULL) == 1;
    EVP_MD_CTX_free(state);
    handle_close(&file);
    return is_sound ? error : ENOMEM;
}
