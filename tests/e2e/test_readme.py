"""The README's examples do what it says, and the links of all pages lead somewhere."""

import re
import shutil

from world import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(kind):
    text = (ROOT / "README.md").read_text()
    return re.findall(rf"^```{kind}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def test_the_manifest_example_prints_the_statistics_that_it_shows(w):
    shutil.copytree(ROOT / "shaders", w.dir / "shaders")
    [commands] = [block for block in blocks("sh") if "set.yaml" in block]
    [transcript] = blocks("text")
    assert transcript in w.ok("sh", "-ec", commands).decode()
    assert {"kernels.h", "kernels.c"} < set(w.files("spv"))


def test_the_cmake_line_puts_the_wrapper_into_a_build(w):
    shutil.copy(ROOT / "shaders/preview.vert", w.dir)
    w.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(p C)\nfind_package(Vulkan REQUIRED)\n"
        "add_custom_target(s ALL Vulkan::glslc ../preview.vert -o preview.spv)\n",
    )
    [line] = [block for block in blocks("sh") if block.startswith("cmake")]
    w.ok("sh", "-ec", line + "cmake --build build")
    assert w.read("build/preview.spv") == w.reference("preview.vert")
    assert w.counts("misses") == (1,)


def test_every_row_of_a_table_is_on_one_line():
    lines = [(page.name, line) for page in PAGES for line in page.read_text().splitlines()]
    assert [row for row in lines if row[1].startswith("| ") != row[1].endswith(" |")] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
