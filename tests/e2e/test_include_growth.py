"""Sources whose includes are many, deep, or reached in many ways. Nothing here is timed."""

import resource
import time

import pytest

HEAD = "#version 140\n#extension GL_GOOGLE_include_directive : require\n"
GLSLANG = (["shaderd-glslang"], "glslangValidator", "-V", "-Iinc", "a.vert", "--depfile", "a.d")


def write_many_ways(w, top, count, last="#define V 1\n"):
    """Each header includes all the later ones, so there are 2 ** (count - 1) ways to the last."""
    for number in range(count):
        lines = "".join(f'#include "{later}/h{later}.h"\n' for later in range(number + 1, count))
        text = f"#ifndef H{number}\n#define H{number}\n{lines or last}#endif\n"
        w.write(f"{top}/inc/{number}/h{number}.h", text)
    lines = "".join(f'#include "{number}/h{number}.h"\n' for number in range(count))
    w.write(f"{top}/a.vert", f"{HEAD}{lines}void main() {{ gl_Position = vec4(V); }}\n")


@pytest.mark.parametrize("count", [17, 60])
def test_headers_in_as_many_folders_compile_and_are_cached(w, count):
    for top in ("one", "two"):
        write_many_ways(w, top, count, '#include "beside.h"\n')
        w.write(f"{top}/beside.h", "#define V 2\n")
        assert w.assert_same(*GLSLANG, cwd=top, times=1)[0] == 0
    assert w.counts("hits") == (1,)


def test_a_header_that_only_some_ways_find_is_not_missed(w):
    write_many_ways(w, ".", 17, '#include "a value.h"\n')
    modules = set()
    # Each is nearer to the last header than the one before, and the last is an edit.
    for value, folder in enumerate(["inc", ".", "inc/3", "inc/9", "inc/9"]):
        w.write(f"{folder}/a value.h", f"#define V {value}\n")
        modules.add(w.assert_same(*GLSLANG, times=1)[3]["vert.spv"])
    assert len(modules) == 5


def test_a_long_chain_of_headers_takes_little_memory_and_disk(w):
    count = 3000
    for number in range(count):
        w.write(f"inc/{number}/a.h", f"#include <{number + 1}/a.h>\n")
    w.write("a.vert", f"{HEAD}#if 0\n#include <0/a.h>\n#endif\nvoid main() {{}}\n")
    w.ok("shaderd-glslc", "-Iinc", "a.vert")
    assert w.report("status")["resident_bytes"] < 30e6 or w.is_sanitized
    w.stop()
    assert sum(path.stat().st_size for path in w.cache.glob("cache.db*")) < 5e6

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))

    w.ok("shaderd-client", "stats")
    w.ok("shaderd-glslang", *GLSLANG[2:], preexec_fn=None if w.is_sanitized else limit)


def test_a_batch_checks_each_call_against_its_own_files_only(w):
    """To check all of a batch's files after each call is quadratic, and lets an edit spoil all."""
    w.write("a.vert", f"{HEAD}void main() {{}}\n")
    w.write("b.vert", f"{HEAD}void main() {{ gl_Position = vec4(1); }}\n")
    w.ok("shaderd-client", "glslc", "-c", "a.vert")
    client = w.start("shaderd-client", "glslc", "-c", "a.vert", "b.vert")
    while client.poll() is None:
        (w.dir / "a.vert").touch()
        time.sleep(0.005)
    assert client.returncode == 0
    hits = w.counts("hits")[0]
    w.ok("shaderd-client", "glslc", "-c", "b.vert")
    assert w.counts("hits") == (hits + 1,)
