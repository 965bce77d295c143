"""Links Mach-O files for macOS with clang and lld. Nothing here can run them."""

from world import need


def link(w, output, *arguments, cpu="arm64"):
    """Links without the C library, which only Apple's SDK has."""
    need("lld")
    (w.dir / output).parent.mkdir(parents=True, exist_ok=True)
    target = [f"--target={cpu}-apple-macos13", "-ffreestanding", "-nostdlib", "-fuse-ld=lld"]
    w.ok(need("clang"), *target, "-Wl,-undefined,dynamic_lookup", *arguments, "-o", output)
    return w.dir / output
