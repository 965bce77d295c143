"""What `cmake --install` leaves."""

import pytest
from world import need


@pytest.mark.linux
def test_the_units_are_where_systemd_looks_and_name_the_installed_program(w):
    home = w.base / "a 100% home"
    w.ok("cmake", "--install", w.build, "--prefix", home / ".local")
    env = {"HOME": home, "XDG_RUNTIME_DIR": w.base}
    command = [need("systemd-analyze"), "--user", "verify", "--man=no", "--recursive-errors=no"]
    w.ok(*command, "shaderd.socket", "shaderd.service", env=env)
    helper = home / ".local/lib/systemd/system/shaderd-helper.service"
    w.ok(*(word for word in command if word != "--user"), helper)
    (home / ".local/bin/shaderd").unlink()
    assert f"{home}/.local/bin/shaderd is not" in w.fails(*command, "shaderd.service", env=env)


def test_a_32_bit_cross_build_finds_the_programs(w):
    w.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.21)
        project(cross LANGUAGES C)
        find_package(shaderd 0.1 REQUIRED)
        get_target_property(client shaderd::client LOCATION)
        message(STATUS "${CMAKE_SIZEOF_VOID_P} ${client}")
        """,
    )
    cross = ["SYSTEM_NAME=Generic", "TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]
    cross += [f"C_COMPILER={need('clang')}", "C_COMPILER_TARGET=i686-linux-gnu"]
    folder = next(w.build.glob("lib*/**/cmake/shaderd"))
    output = w.ok("cmake", "-B", "b", f"-Dshaderd_DIR={folder}", *(f"-DCMAKE_{c}" for c in cross))
    assert f"-- 4 {w.build}/bin/shaderd-client\n".encode() in output
