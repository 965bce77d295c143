"""Links Mach-O files for macOS with clang and lld. Nothing here can run them."""

import struct

from world import need

SYMBOL_TABLE, TEXT_START = 2, "__mh_execute_header"


def link(w, output, *arguments, cpu="arm64"):
    """Links without the C library, which only Apple's SDK has."""
    need("lld")
    (w.dir / output).parent.mkdir(parents=True, exist_ok=True)
    target = [f"--target={cpu}-apple-macos13", "-ffreestanding", "-nostdlib", "-fuse-ld=lld"]
    w.ok(need("clang"), *target, "-Wl,-undefined,dynamic_lookup", *arguments, "-o", output)
    return w.dir / output


def symbols_of(program):
    """Returns the address of each symbol in a Mach-O program."""
    at = 32
    while (command := struct.unpack_from("<6I", program, at))[0] != SYMBOL_TABLE:
        at += command[1]
    _, _, table, count, names, _ = command
    rows = struct.iter_unpack("<I4xQ", program[table : table + 16 * count])
    return {
        program[names + name : program.index(0, names + name)].decode(): address
        for name, address in rows
    }


def constant_of(program, name, size):
    """Returns the bytes of a C constant. Constants are in the segment that starts the file."""
    symbols = symbols_of(program)
    # An exported symbol has the set's id after its name.
    (address,) = (symbols[symbol] for symbol in symbols if symbol.startswith(f"_{name}"))
    start = address - symbols[TEXT_START]
    assert start % 4 == 0
    return program[start : start + size]
