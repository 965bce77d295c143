"""One hit as a whole process, against `cp` of its module and against another build of shaderd."""

from dataclasses import replace
from pathlib import Path

from harness import Bench, Word, paired, quotients, show, show_pair


def hit_and_copy(bench: Bench, number: int) -> tuple[list[Word], list[Word]]:
    """Stores the result of one call. Returns commands that fetch it, and that copy its module."""
    call = bench.checkout("first")[number]
    bench.empty_outputs()
    bench.run(bench.wrapper, *call)
    module = bench.modules()[number].replace(bench.work / "module")
    stem = f"{bench.work}/out/{number}"
    hit: list[Word] = [bench.wrapper, *(word.replace(stem, "NEW") for word in call)]
    return hit, ["/bin/cp", module, "NEW.spv"]


def run(bench: Bench, other_build: Path | None) -> None:
    sides = {"one hit, whole process": bench}
    if other_build is not None:
        env = {**bench.env, "SHADERD_DIR": f"{bench.work}/other-cache"}
        sides["the same, other build"] = replace(bench, build=other_build.resolve(), env=env)
    try:
        commands = [(side, hit_and_copy(side, len(bench.calls) // 2)) for side in sides.values()]
        rounds = [[side.latencies(*pair) for side, pair in commands] for _ in range(bench.rounds)]
        ratios = []
        for (scenario, side), times in zip(sides.items(), zip(*rounds, strict=True), strict=True):
            if side.report("stats")["hits"] == 0:
                raise SystemExit(f"{side.wrapper} does not cache this call")
            hit, copy = zip(*times, strict=True)
            show_pair(scenario, hit, "cp", copy, "{:.2f} ms")
            ratios.append(quotients(hit, copy))
        if other_build is not None:
            show(
                "this build against the other", "", "each against cp", paired(ratios[0], ratios[1])
            )
    finally:
        for side in sides.values():
            side.client("stop")
