"""The growth suite's manifests. Each is only listed, so no compile hides the cost of reading it."""

from pathlib import Path

from growth import show_growth
from harness import Bench, Word


def numbers(count: int) -> str:
    return str(list(range(count)))


def listing(bench: Bench, folder: Path, manifest: str, option: str = "--list") -> list[Word]:
    (folder / "a.vert").write_text("#version 140\nvoid main() {}\n")
    (folder / "m.yaml").write_text(manifest)
    return [bench.build / "bin/shaderd-client", "build", "m.yaml", option]


def shader(fields: str) -> str:
    return f"shaders: [{{source: a.vert, {fields}}}]\n"


def exclusions(bench: Bench, folder: Path, count: int) -> list[Word]:
    """At 8,000 exclusions, over 700 by 700 variants."""
    side = round(700 * (count / 8000) ** 0.5)
    rules = ", ".join(f"{{A: {n % side}, B: {n // side}}}" for n in range(count))
    axes = f"{{A: {numbers(side)}, B: {numbers(side)}}}"
    return listing(bench, folder, shader(f"axes: {axes}, exclude: [{rules}]"))


def excluded_values(bench: Bench, folder: Path, count: int) -> list[Word]:
    values = numbers(count)
    return listing(bench, folder, shader(f"axes: {{A: {values}}}, exclude: [{{A: {values}}}]"))


def anchors(bench: Bench, folder: Path, count: int) -> list[Word]:
    defines = ", ".join(f"A{n}: &a{n} 1, B{n}: *a{n}" for n in range(count))
    return listing(bench, folder, shader(f"defines: {{{defines}}}"))


def null_defines(bench: Bench, folder: Path, count: int) -> list[Word]:
    defines, nulls = (", ".join(f"{a}{n}: {b}" for n in range(count)) for a, b in ("A1", "B~"))
    manifest = f"defines: {{{defines}}}\n" + shader(f"defines: {{{nulls}}}")
    return listing(bench, folder, manifest, "--list-commands")


def aliases(bench: Bench, folder: Path, count: int) -> list[Word]:
    defines = ", ".join(f"A{n}: 1" for n in range(count))
    choices = ", ".join(f"c{n}: *c" for n in range(count))
    axis = f"{{first: &c {{defines: {{{defines}}}}}, {choices}}}"
    return listing(bench, folder, shader(f"axes: {{A: {axis}}}"))


def long_define(bench: Bench, folder: Path, count: int) -> list[Word]:
    return listing(bench, folder, shader(f"axes: {{? {'A' * 5 * count}: {numbers(count)}}}"))


def long_name(bench: Bench, folder: Path, count: int) -> list[Word]:
    axes = f"{{A: [{'x' * 3 * count}]}}"
    return listing(bench, folder, shader(f"name: '{'{A}' * count}', axes: {axes}"))


def rules(bench: Bench, folder: Path, count: int) -> list[Word]:
    when = ", ".join(f"{{match: {{A: {n}}}, defines: {{'B{{A}}': 1}}}}" for n in range(count))
    fields = f"axes: {{A: {numbers(count)}}}, when: [{when}]"
    return listing(bench, folder, shader(fields), "--list-commands")


def merges(bench: Bench, folder: Path, count: int) -> list[Word]:
    entries = "".join(f"- {{<<: *base, name: s{n}}}\n" for n in range(count))
    return listing(bench, folder, f"x-base: &base {{source: a.vert}}\nshaders:\n{entries}")


def globbed_files(bench: Bench, folder: Path, count: int) -> list[Word]:
    for number in range(count):
        (folder / f"{number // 10}").mkdir(exist_ok=True)
        (folder / f"{number // 10}/{number}.frag").touch()
    return listing(bench, folder, "shaders: [{source: '**/*.frag'}]")


def included_manifests(bench: Bench, folder: Path, count: int) -> list[Word]:
    for number in range(count):
        (folder / f"{number}").write_text(shader(f"name: s{number}"))
    return listing(bench, folder, f"include: {numbers(count)}")


def run(bench: Bench) -> None:
    show_growth(bench, "exclusions", exclusions, 800)
    show_growth(bench, "excluded values", excluded_values, 10000)
    show_growth(bench, "anchors", anchors, 10000)
    show_growth(bench, "null defines", null_defines, 10000)
    show_growth(bench, "aliases of as many defines", aliases, 1000)
    show_growth(bench, "values of a long define", long_define, 1500)
    show_growth(bench, "long labels in a name", long_name, 3000)
    show_growth(bench, "rules", rules, 3000)
    show_growth(bench, "merges", merges, 5000)
    show_growth(bench, "files of a glob", globbed_files, 2000)
    show_growth(bench, "included manifests", included_manifests, 1000)
