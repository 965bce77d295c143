"""The recipe for a Cargo build script, run by the real Cargo."""

import shutil

import pytest
from world import ROOT, holds, need


@pytest.mark.once
def test_cargo_embeds_a_module_and_follows_its_headers(w):
    shutil.copytree(ROOT / "examples/cargo", w.dir / "my crate")
    command = [need("cargo"), "run", "--offline", "--quiet"]

    def run():
        return w.ok(*command, cwd="my crate", env={"RUSTC": need("rustc")})

    assert run() == w.reference("my crate/shaders/fill.comp")
    requests = w.counts("requests")
    run()
    assert w.counts("requests") == requests

    w.write("my crate/shaders/value.glsl", '#include "a b#c.glsl"\n')
    header = w.write("my crate/shaders/a b#c.glsl", "#define VALUE 70001u\n")
    assert holds(run(), 70001)
    header.write_text("#define VALUE 70002u\n")
    assert holds(run(), 70002)
    requests = w.counts("requests")
    run()
    assert w.counts("requests") == requests

    header.write_text("#define VALUE nothing\n")
    assert "undeclared identifier" in w.fails(
        *command, cwd="my crate", env={"RUSTC": need("rustc")}
    )
