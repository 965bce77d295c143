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

int sha256_of_file(const char *path, struct sha256 *digest)
{
    struct handle file;
    int error = file_open(path, OPEN_TO_READ, &file);
    if (error != 0)
        return error;
    EVP_MD_CTX *context = mem_check(EVP_MD_CTX_new());
    bool is_sound = EVP_DigestInit(context, EVP_sha256()) == 1;
    char part[READ_SIZE];
    for (size_t size;
         is_sound && (error = handle_read(file, part, sizeof part, &size)) == 0 && size > 0;)
        is_sound = EVP_DigestUpdate(context, part, size) == 1;
    is_sound = is_sound && EVP_DigestFinal(context, digest->bytes, NULL) == 1;
    EVP_MD_CTX_free(context);
    handle_close(&file);
    return is_sound ? error : ENOMEM;
}
