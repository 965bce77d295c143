"""On a system without apt, scripts/packages names what is missing in that system's own words."""

import pytest
from world import ROOT


def pretend(w, identity):
    """Returns the environment of a system whose package manager has all but the file `missing`."""
    query = 'for last; do :; done; ! grep -qxF "$last" missing'
    for program in ("rpm", "pacman", "brew"):
        w.script(f"bin/{program}", query)
    w.script("bin/uname", "echo Linux" if identity else "echo Darwin")
    return {"PATH": f"{w.dir}/bin:{w.env['PATH']}", "OS_RELEASE": w.write("os-release", identity)}


@pytest.mark.parametrize(
    ("identity", "missing", "command"),
    [
        ("ID=fedora", "gcc-c++ libcmocka-devel", "sudo dnf install"),
        ('ID="rocky"\nID_LIKE="rhel centos fedora"', "libuv-devel", "sudo dnf install"),
        ("ID=arch", "cmocka shaderc", "sudo pacman -S --needed"),
        ("", "cmocka openssl@3", "brew install"),
    ],
)
def test_missing_packages_are_named(w, identity, missing, command):
    check, env = [ROOT / "scripts/packages", "libcmocka-dev"], pretend(w, identity)
    w.write("missing", missing.replace(" ", "\n"))
    assert f"    {command} {missing}\n" in w.fails(*check, env=env)
    w.ok(*check, env={**env, "SKIP_PACKAGES": 1})
    w.write("missing", "")
    w.ok(*check, env=env)


def test_an_unknown_system_gets_debians_names_and_goes_on(w):
    done = w.run(ROOT / "scripts/packages", env=pretend(w, "ID=other"))
    assert done.returncode == 0 and b"libuv1-dev" in done.stderr
