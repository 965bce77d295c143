"""Shows, with strace, which paths a real compiler tries."""

import os
import re
from pathlib import Path

from world import need


def traced(log):
    """The words that run a command under strace."""
    return [need("strace"), "-f", "--seccomp-bpf", "-xx", "-e", "trace=%file", "-o", str(log)]


def named_paths(log):
    """Every path in the log, as the compiler spelled it."""
    names = re.findall(r'^\d+ +\w+\((?:AT_FDCWD, )?"([^"]+)"', log.read_text(), re.MULTILINE)
    return [os.fsdecode(bytes.fromhex(name.replace("\\x", ""))) for name in names]


def tried_paths(log, working_folder):
    """Every path in the log, absolute and normalized, in the order in which it first appears."""
    paths = (Path(os.path.normpath(working_folder / path)) for path in named_paths(log))
    return list(dict.fromkeys(paths))
