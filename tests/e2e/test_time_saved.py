"""What `stats` counts as saved. How near that is to a measured time is the benchmark's to show."""

from world import shader


def saved_by(w, *arguments, **options):
    (before,) = w.counts("saved_microseconds")
    w.compile(*arguments, **options)
    return w.counts("saved_microseconds")[0] - before


def test_a_miss_saves_the_start_up_and_a_hit_saves_the_whole_run(w):
    w.env["SHADERD_TOOLCHAIN"] = "builtin"
    w.write("a.comp", shader("V"))
    assert saved_by(w, "a.comp", "-DV=1") == 0  # its worker had to start too
    miss = saved_by(w, "a.comp", "-DV=2")
    w.stop()
    hit = saved_by(w, "a.comp", "-DV=2")
    assert 0 < miss < hit == saved_by(w, "a.comp", "-DV=2")
    assert b"of CPU time, against running the plain compiler" in w.ok("shaderd-client", "stats")


def test_a_compiler_that_the_client_runs_saves_time_only_on_a_hit(w):
    w.write("a.vert", "#version 140\nvoid main() { gl_Position = vec4(1); }\n")
    for is_hit in (False, True):
        w.ok("shaderd-client", "glslc", "a.vert", env={"SHADERD_RESIDENT": "off"})
        assert (w.counts("saved_microseconds")[0] > 0) == is_hit
