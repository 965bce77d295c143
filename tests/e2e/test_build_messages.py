"""The file, line and severity of each message in `build --json`."""

import pytest
from world import need, shader

INCLUDE = '#extension GL_GOOGLE_include_directive : require\n#include "dé jà (1).glsl"'


def place(entry):
    return entry["file"], entry["line"], entry["severity"]


def messages(w, text):
    w.write("m.yaml", text)
    return w.report("build", "m.yaml", "-o", "out")["messages"]


@pytest.mark.parametrize("compiler", ["glslc", "glslang"])
def test_an_error_in_a_header_is_placed_there_after_a_warning(w, compiler):
    need("glslangValidator")
    w.write("src/dé jà (1).glsl", "\n\nconst uint a = missing;\n")
    w.write("src/a.comp", shader("1", f"#extension GL_unheard_of : warn\n{INCLUDE}"))
    (message,) = messages(w, f"compiler: {compiler}\nshaders: [{{source: src/a.comp}}]")
    assert place(message) == ("src/dé jà (1).glsl", 3, "error")
    warning, error = message["locations"][:2]
    assert place(warning) == ("src/a.comp", 2, "warning") and place(error) == place(message)
    assert error["text"] == "'missing' : undeclared identifier"


def test_a_warning_has_its_place(w):
    w.write("a.comp", shader("1", "#extension GL_unheard_of : warn"))
    (message,) = messages(w, "shaders: [{source: a.comp}]")
    assert place(message) == ("a.comp", 2, "warning")


def test_an_invalid_module_names_its_source(w, cases):
    text = "flags: [--target-env=vulkan1.2]\nshaders: [{source: invalid-module.comp}]"
    assert [place(message) for message in messages(w, text)] == [
        ("invalid-module.comp", None, "error")
    ]


def test_a_mistake_in_the_manifest_is_a_message_too(w):
    (message,) = messages(w, "\nshaders: [{sorce: a.comp}]")
    assert place(message) == ("m.yaml", 2, "error") and "did you mean" in message["text"]
