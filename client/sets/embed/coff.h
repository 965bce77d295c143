/* Writes read-only data as a COFF object file, the format that Windows linkers take. */
#pragma once

#include "proto/base/buf.h"

enum coff_machine { COFF_X86 = 0x14c, COFF_X64 = 0x8664, COFF_ARM64 = 0xaa64 };

struct coff_symbol {
    const char *name; /* without coff_symbol_prefix() */
    size_t offset;    /* within the data */
};

/* Sets `machine` from "x64", "x86" or "arm64". Returns false for any other name. */
bool coff_find_machine(const char *name, enum coff_machine *machine);

/* Returns the prefix that a C symbol's name gets in an object file for `machine`. */
const char *coff_symbol_prefix(enum coff_machine machine);

/* Appends an object file that holds `data`, aligned to 16 bytes. `data` must be under 2 GiB. */
void coff_write(struct buf *out, enum coff_machine machine, struct slice data,
                const struct coff_symbol *symbols, size_t symbol_count);
