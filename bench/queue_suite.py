"""The queue: real helpers, many simulated ones, and faults against the local time."""

import argparse
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from harness import Bench, Word, paired, show, show_pair, timed
from plain import check_bytes, time_plain
from queue_team import PREFIX, Process, Team, cpu_seconds, team_of

PARTS = ["equal", "pinned", "simulated", "faults"]
SERVERS = ["redis-server", "valkey-server"]
USUAL_COMPILE_SECONDS = 0.025


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the queue suite").add_argument
    add("--queue-parts", nargs="+", choices=PARTS, default=PARTS)
    add("--queue-servers", nargs="+", default=SERVERS, help="the timings use only the first")
    add("--queue-every", type=int, default=1, help="build only every so many calls")
    add("--queue-helpers", type=int, default=64, help="how many are simulated")
    add("--queue-variants", type=int, default=50000, help="how many they compile")
    add("--queue-wait", type=int, default=50, help="milliseconds for a simulated compile")
    add("--queue-latencies", nargs="+", type=int, default=[0, 20], help="milliseconds to Redis")


def on_core(number: int) -> list[Word]:
    return ["taskset", "-c", sorted(os.sched_getaffinity(0))[number]]


@contextmanager
def own_daemon(bench: Bench, port: int | None, jobs: int, prefix: list[Word]) -> Iterator[Process]:
    """On an empty cache. A daemon that a client starts would not stay on the client's core."""
    bench.empty_cache()
    bench.empty_outputs()
    queue = ["--queue", f"redis://127.0.0.1:{port}"] if port else []
    command = [*prefix, bench.build / "bin/shaderd", "--jobs", jobs, *queue]
    with subprocess.Popen(list(map(str, command)), env=bench.env, stderr=subprocess.PIPE) as daemon:
        try:
            assert daemon.stderr is not None
            daemon.stderr.readline()
            yield daemon
        finally:
            daemon.terminate()


def time_batch(bench: Bench, lines: Path, prefix: list[Word]) -> float:
    command = [*prefix, bench.build / "bin/shaderd-client", "build", "--commands", lines]
    return timed(lambda: bench.run(*command))


def equal(bench: Bench, servers: list[str]) -> None:
    calls = bench.checkout("first")
    for server in servers:
        with team_of(bench, server) as team, own_daemon(bench, team.port, 1, []):
            team.add_helpers(3)
            time_batch(bench, bench.write_lines(calls), [])
            done = bench.report("stats")["queue_compiles"]
        bench.unchecked.append(bench.digests())
        show(f"three helpers on {Path(server).name}", f"{done} of {len(calls)}", "by helpers")
    time_plain(bench, calls)
    check_bytes(bench)


def build_pinned(
    bench: Bench, port: int | None, meanwhile: Callable[[], object] = lambda: None
) -> float:
    """The client and its daemon have the first core. The first build gives the reference."""
    lines = bench.write_lines(bench.checkout("first"))
    with own_daemon(bench, port, 1, on_core(0)), ThreadPoolExecutor() as pool:
        other = pool.submit(meanwhile)
        seconds = time_batch(bench, lines, on_core(0))
        other.result()
    bench.expected = bench.expected or bench.digests()
    if bench.digests() != bench.expected:
        raise SystemExit("the modules differ from those of the build without a queue")
    return seconds


def pinned(bench: Bench, server: str) -> None:
    def helped() -> float:
        with team_of(bench, server, on_core(1)) as team:
            team.add_helpers(1)
            return build_pinned(bench, team.port)

    alone, together = bench.in_turn(partial(build_pinned, bench, None), helped)
    scenario = f"{len(bench.calls)} calls, a core and a helper's"
    against = f"alone, {median(alone):.2f} s"
    show(scenario, f"{median(together):.2f} s", against, paired(alone, together, "times faster"))


def simulated(bench: Bench, options: argparse.Namespace, latency_ms: int) -> None:
    count, helpers, local_jobs = options.queue_variants, options.queue_helpers, 2
    source, wait = bench.work / "timed.comp", f"-DWAIT_MS={options.queue_wait}"
    source.write_text("N WAIT_MS\n")  # a define that the source does not name is deduplicated
    lines = bench.write_lines(
        [[source, f"-DN={n}", wait, "-o", f"{bench.work}/out/{n}.spv"] for n in range(count)]
    )
    with team_of(bench, options.queue_servers[0]) as team:
        port = team.start_delay(latency_ms) if latency_ms > 0 else team.port
        team.add_helpers(helpers, port=port)
        with own_daemon(bench, port, local_jobs, []) as daemon:
            redis_before, client_before = cpu_seconds(team.redis.pid), sum(os.times()[2:4])
            seconds = time_batch(bench, lines, [])
            costs = {
                "the client": sum(os.times()[2:4]) - client_before,
                "its daemon": cpu_seconds(daemon.pid),
                "Redis": cpu_seconds(team.redis.pid) - redis_before,
            }
            done = bench.report("stats")["queue_compiles"]
    ideal = count * options.queue_wait / 1000 / (helpers + local_jobs)
    scenario = f"SIMULATED {helpers} helpers, {latency_ms} ms away"
    share = f"{ideal / seconds:.1%}; {done} of {count} by helpers"
    show(scenario, f"{seconds:.2f} s", f"ideal, {ideal:.2f} s", share)
    for name, cpu in costs.items():
        fed = f"a core feeds {USUAL_COMPILE_SECONDS * count / max(cpu, 0.01):.0f}"
        usual = f"compiles of {USUAL_COMPILE_SECONDS * 1000:.0f} ms"
        show(f"  CPU in {name}", f"{cpu / count * 1e6:.0f} us/job", usual, fed)


def restart(team: Team) -> None:
    team.redis.kill()
    team.redis.wait()
    team.start_redis()


def damage(team: Team, kind: str) -> None:
    """Adds a message that is junk, and one that is also too large, to each stream of that kind."""
    junk = "redis.call('XADD', KEYS[1], '*', 'x', string.rep('\\1', tonumber(ARGV[1])))"
    keys = team.ask("KEYS", f"{PREFIX}{kind}:*").split()
    assert keys, "the build has not reached the queue"
    for key in keys:
        for size in (10, 20 << 20):
            team.ask("EVAL", junk, 1, key, size)


OTHER_TOOLCHAIN = "a helper with another toolchain"
FAULTS: dict[str, Callable[[Team], object]] = {
    "helper killed": lambda team: team.helpers[0].kill(),
    "helper frozen": lambda team: team.helpers[0].send_signal(signal.SIGSTOP),
    "helper sent SIGTERM": lambda team: team.helpers[0].terminate(),
    "Redis restarted": restart,
    "Redis frozen": lambda team: team.redis.send_signal(signal.SIGSTOP),
    "Redis full": lambda team: team.ask("CONFIG", "SET", "maxmemory", 1),
    "damaged and oversized jobs": partial(damage, kind="jobs"),
    "damaged and oversized answers": partial(damage, kind="answers"),
    OTHER_TOOLCHAIN: lambda team: None,
}


def timed_toolchain(bench: Bench) -> str:
    return str(bench.build / "bench/libtimed-shaderc.so")


def faults(bench: Bench, server: str) -> None:
    """Each fault comes a twentieth of the way into the build, before the helper has gained much."""
    delay = build_pinned(bench, None) / 20

    def cause(name: str, team: Team) -> None:
        time.sleep(delay)
        FAULTS[name](team)

    def with_fault(name: str) -> float:
        flags = ["--toolchain", timed_toolchain(bench)] if name == OTHER_TOOLCHAIN else []
        with team_of(bench, server, on_core(1)) as team:
            team.add_helpers(1, *flags)
            return build_pinned(bench, team.port, partial(cause, name, team))

    alone, *others = bench.in_turn(
        partial(build_pinned, bench, None), *(partial(with_fault, name) for name in FAULTS)
    )
    for name, seconds in zip(FAULTS, others, strict=True):
        show_pair(name, seconds, "no queue", alone, "{:.2f} s")


def run(bench: Bench, options: argparse.Namespace) -> None:
    bench = replace(bench, calls=bench.calls[:: options.queue_every], expected={}, unchecked=[])
    if "equal" in options.queue_parts:
        equal(bench, options.queue_servers)
    if "pinned" in options.queue_parts:
        pinned(replace(bench, expected={}), options.queue_servers[0])
    if "faults" in options.queue_parts:
        faults(replace(bench, expected={}), options.queue_servers[0])
    if "simulated" in options.queue_parts:
        env = {**bench.env, "SHADERD_TOOLCHAIN": timed_toolchain(bench)}
        for latency_ms in options.queue_latencies:
            simulated(replace(bench, env=env), options, latency_ms)
