"""Helpers serve Slang and DXC through their libraries."""

import pytest
from queues import Queue
from world import wait_until

SOURCE = """#include "value.h"
RWStructuredBuffer<uint> b;
[numthreads(1, 1, 1)] void main() { b[0] = VALUE; }
"""
FLAGS = {
    "slangc": "a.slang -target spirv -entry main -stage compute -o",
    "dxc": "a.hlsl -T cs_6_0 -spirv -Fo",
}


@pytest.mark.parametrize("name", FLAGS)
def test_a_helpers_modules_equal_the_compilers(w, request, name):
    compiler = w.env["SHADERD_TOOLCHAIN"] = request.getfixturevalue(name)
    queue = Queue(w)
    queue.add_helper()
    queue.await_helpers(1)
    w.write(FLAGS[name].split()[0], SOURCE)
    w.write("shared/value.h", "#define VALUE (N + 1)\n")
    rounds = []

    def build_more():
        numbers = range(30 * len(rounds), 30 * len(rounds) + 30)
        rounds.append([f"-DN={n} -I shared {FLAGS[name]} {n}.spv" for n in numbers])
        w.write("calls", "\n".join(rounds[-1]))
        w.ok("shaderd-client", "build", "--commands", "calls")
        done, checked = w.counts("queue_compiles", "queue_checked")
        return done > checked

    wait_until(build_more)
    assert w.counts("queue_mismatches", "queue_errors") == (0, 0)
    for line in rounds[-1]:
        *arguments, output = line.split()
        w.ok(compiler, *arguments, "plain.spv")
        assert w.read(output) == w.read("plain.spv")
