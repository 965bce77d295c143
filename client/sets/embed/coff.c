/*
 *   object  = file-header section-header data symbol... names
 *   symbol  = 18 bytes, the first 8 of which are a short name, or 0 and an offset into names
 *   names   = size:4 (name NUL)...
 *
 * Numbers are little-endian. There is no time stamp, so the same data gives the same object.
 */
#include "client/sets/embed/coff.h"

#include "proto/base/mem.h"

enum {
    HEADERS_SIZE = 20 + 40,
    READ_ONLY_DATA = 0x40000040,
    ALIGNED_TO_16 = 0x00500000,
    DATA_SECTION = 1,
    NO_SECTION = 0xffff,
    CLASS_EXTERNAL = 2,
    CLASS_STATIC = 3,
    FEATURE_SAFE_SEH = 1,
};

bool coff_find_machine(const char *name, enum coff_machine *machine)
{
    static const struct {
        const char *name;
        enum coff_machine machine;
    } machines[] = {{"x64", COFF_X64}, {"x86", COFF_X86}, {"arm64", COFF_ARM64}};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        *machine = machines[i].machine;
        if (text_equal(name, machines[i].name))
            return true;
    }
    return false;
}

const char *coff_symbol_prefix(enum coff_machine machine)
{
    return machine == COFF_X86 ? "_" : "";
}

static void put_number(struct buf *out, uint64_t number, size_t size)
{
    for (; size > 0; size--, number >>= 8)
        buf_putc(out, (char)(number & 0xff));
}

static void put_headers(struct buf *out, enum coff_machine machine, size_t data_size,
                        size_t symbol_count)
{
    put_number(out, machine, 2);
    put_number(out, 1, 2); /* sections */
    put_number(out, 0, 4); /* time */
    put_number(out, HEADERS_SIZE + data_size, 4);
    put_number(out, symbol_count, 4);
    put_number(out, 0, 4); /* optional header and flags */

    buf_append(out, SLICE(".rdata\0\0"));
    put_number(out, 0, 8); /* size and address in memory */
    put_number(out, data_size, 4);
    put_number(out, data_size > 0 ? HEADERS_SIZE : 0, 4);
    put_number(out, 0, 12); /* relocations and line numbers */
    put_number(out, READ_ONLY_DATA | ALIGNED_TO_16, 4);
}

static void put_symbol_after_name(struct buf *out, size_t value, unsigned section, unsigned class)
{
    put_number(out, value, 4);
    put_number(out, section, 2);
    put_number(out, 0, 2); /* type */
    put_number(out, class, 1);
    put_number(out, 0, 1); /* auxiliary records */
}

void coff_write(struct buf *out, enum coff_machine machine, struct slice data,
                const struct coff_symbol *symbols, size_t symbol_count)
{
    put_headers(out, machine, data.size, symbol_count + 1);
    buf_append(out, data);
    /* Without the @feat.00 symbol, a 32-bit link with /SAFESEH refuses the object. */
    buf_append(out, SLICE("@feat.00"));
    put_symbol_after_name(out, machine == COFF_X86 ? FEATURE_SAFE_SEH : 0, NO_SECTION,
                          CLASS_STATIC);

    struct buf names = {0};
    for (size_t i = 0; i < symbol_count; i++) {
        put_number(out, 0, 4);
        put_number(out, 4 + names.size, 4);
        put_symbol_after_name(out, symbols[i].offset, DATA_SECTION, CLASS_EXTERNAL);
        buf_printf(&names, "%s%s%c", coff_symbol_prefix(machine), symbols[i].name, '\0');
    }
    put_number(out, 4 + names.size, 4);
    buf_append(out, buf_slice(&names));
    buf_close(&names);
}
