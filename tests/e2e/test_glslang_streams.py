"""glslang's output may be a standard stream under another name."""

import pytest

SOURCE = "#version 140\nvoid main() {}\n"


@pytest.mark.parametrize(
    "line",
    [
        "-o /dev/fd/6 6>&1",
        "-o /dev/fd/6 6>&2",
        "-o link",
        "-o a.spv --depfile link",
        "-o printed >>printed",
    ],
)
def test_a_file_and_the_messages_mix_as_they_do_without_shaderd(w, line):
    w.write("a.vert", SOURCE)
    script = f'ln -s /dev/stdout link; "$0" -V a.vert {line}; status=$?; rm link; exit $status'
    real = w.outcome("sh", "-c", script, "glslangValidator")
    assert real[0] == 0
    assert w.outcome("sh", "-c", script, "shaderd-glslang") == real


def test_an_output_that_is_discarded_with_the_messages_is_still_cached(w):
    w.write("a.vert", SOURCE)
    for _ in range(2):
        w.ok("sh", "-c", "shaderd-glslang -V a.vert -o /dev/null >/dev/null")
    assert w.counts("misses", "hits") == (1, 1)
