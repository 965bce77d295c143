/* Writes a COFF object, which is what Windows' linkers take, for read-only data. */
#pragma once

#include "proto/base/buf.h"

enum coff_machine { COFF_X86 = 0x14c, COFF_X64 = 0x8664, COFF_ARM64 = 0xaa64 };

struct coff_symbol {
    const char *name; /* as C spells it */
    size_t offset;    /* within the data */
};

/* Reads "x64", "x86" or "arm64". */
bool coff_find_machine(const char *name, enum coff_machine *machine);

/* What the linker's name for a symbol has before C's. */
const char *coff_symbol_prefix(enum coff_machine machine);

/* Appends an object in which `data` is aligned to 16 bytes. It must be under 2 GiB. */
void coff_write(struct buf *out, enum coff_machine machine, struct slice data,
                const struct coff_symbol *symbols, size_t symbol_count);
