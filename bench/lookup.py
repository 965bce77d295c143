"""The cost of an embedded set's header, and of its look-ups, from 100 to 100,000 variants."""

import json
import resource

from harness import Bench, Word, show

AXES = "abcde"
SHADER = "#version 450\nvoid main() {}\n"
# Each axis's choice comes from a counter, so that the look-ups spread over the whole set.
PROGRAM = r"""
#include "set.h"
#include <stdio.h>
#include <time.h>
static const char *const labels[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
static const struct set_shader *typed(const size_t *n)
{
    return set_select_s((struct set_s_a){n[0]}, (struct set_s_b){n[1]}, (struct set_s_c){n[2]},
                        (struct set_s_d){n[3]}, (struct set_s_e){n[4]});
}
static const struct set_shader *by_strings(const size_t *n)
{
    const char *const pairs[] = {"a", labels[n[0]], "b", labels[n[1]], "c", labels[n[2]],
                                 "d", labels[n[3]], "e", labels[n[4]], NULL};
    return set_select("s", pairs);
}
static double nanoseconds(const struct set_shader *(*look_up)(const size_t *), size_t count)
{
    const clock_t start = clock();
    for (size_t i = 0; i < count; i++) {
        const size_t n = i * 7919 % SET_COUNT;
        if (!look_up((size_t[]){n % 10, n / 10 % 10, n / 100 % 10, n / 1000 % 10, n / 10000}))
            return -1;
    }
    return (double)(clock() - start) / CLOCKS_PER_SEC / count * 1e9;
}
int main(void)
{
    printf("%f %f", nanoseconds(typed, 20000000), nanoseconds(by_strings, 1000000));
}
"""


def cpu_seconds(bench: Bench, *command: Word) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    bench.run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(bench: Bench, digits: int) -> None:
    """The choices add no defines, so that all the variants take one compile."""
    count, folder = 10**digits, bench.work / f"lookup-{digits}"
    axes: dict[str, dict[int, object]] = {
        axis: {label: {} for label in range(10 if i < digits else 1)} for i, axis in enumerate(AXES)
    }
    manifest = bench.work / "lookup.yaml"
    manifest.write_text(json.dumps({"shaders": [{"source": "s.comp", "axes": axes}]}))
    bench.client("build", manifest, "-o", folder, "--embed", "set")
    for compiler, language in (("cc", "c"), ("c++", "c++")):
        compile_header: list[Word] = [compiler, f"-x{language}", "-O2", "-c", folder / "set.h"]
        seconds = cpu_seconds(bench, *compile_header, "-o", folder / "header.o")
        show(f"the header of {count:,} variants, {compiler}", f"{seconds:.2f} s", "of CPU time")
    program = folder / "program"
    bench.run("cc", "-O2", "-I", folder, bench.work / "lookup.c", folder / "set.c", "-o", program)
    typed, by_strings = map(float, bench.run(program).split())
    if min(typed, by_strings) < 0:
        raise SystemExit("a look-up found no variant")
    show(f"a typed look-up among {count:,}", f"{typed:.1f} ns", f"by strings, {by_strings:.0f} ns")


def run(bench: Bench) -> None:
    (bench.work / "s.comp").write_text(SHADER)
    (bench.work / "lookup.c").write_text(PROGRAM)
    for digits in (2, 5):
        measure(bench, digits)
