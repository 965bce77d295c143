import os
import shutil
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("world", "wine")

import toolchains  # noqa: E402
import wine_selection  # noqa: E402
from wine import Wine, WineWorld  # noqa: E402
from world import CASES, ROOT, World, is_portable, is_sanitized, need  # noqa: E402


def pytest_addoption(parser):
    add = parser.addoption
    add("--build", default=ROOT / "build", help="the CMake build folder")
    add("--seed", type=int, default=os.environ.get("TEST_SEED", "1"), help="for the random tests")
    add("--commands", type=int, default=200, help="how many random commands to compare")
    add("--command", type=int, action="append", help="only the random command of this number")
    add("--sets", type=int, default=30, help="how many random sets to embed and link")
    add("--set", type=int, action="append", help="only the random set of this number")
    add("--program-requests", type=int, default=40, help="random programs for each compiler")
    add("--program", type=int, action="append", help="only the random program of this number")
    add("--fault-requests", type=int, default=400, help="the fault run's length")
    add("--fault-rate", type=float, default=0.4, help="the share of its requests that bring harm")
    add("--wine", help="test this zip for Windows, under Wine")
    add("--wine-tools", help="the folder of glslc.exe, glslang.exe and shaderc_shared.dll")
    add("--wine-all", action="store_true", help="run all that Wine can, and not only the core")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "confined: denies descriptors, memory or /proc, which sanitizers need to start"
    )
    config.addinivalue_line("markers", "linux: tests a feature that the portable build lacks")
    config.addinivalue_line("markers", "once: is slow or needs large tools; only `-m once` runs it")
    # A shell's background job ignores SIGINT, and would pass that on to the tests' clients.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    option = config.option
    conditions = [f"({option.markexpr})"] if option.markexpr else ["not once"]
    if is_sanitized(option.build):
        conditions.append("not confined")
    if is_portable(option.build):
        conditions.append("not linux")
    option.markexpr = " and ".join(conditions)
    config.wine = option.wine and Wine(option.wine, option.wine_tools, option.wine_all)
    if config.wine and not hasattr(config, "workerinput"):
        config.add_cleanup(config.wine.close)
        config.wine.open()


def pytest_collection_modifyitems(config, items):
    wine_selection.select(config, items)


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.write_line(f"The random tests had --seed {config.option.seed}")


@pytest.fixture
def w(tmp_path_factory, request):
    places = tmp_path_factory.mktemp("w"), Path(request.config.option.build).resolve()
    world = WineWorld(*places, request.config.wine) if request.config.wine else World(*places)
    yield world
    world.close()


@pytest.fixture
def cases(w):
    shutil.copytree(CASES, w.dir, dirs_exist_ok=True)


@pytest.fixture
def installed(w):
    """An installation that has been moved, and is all that is on PATH."""
    w.ok("cmake", "--install", w.build, "--prefix", w.base / "first")
    prefix = (w.base / "first").rename(w.base / "moved")
    w.env["PATH"] = f"{prefix}/bin:/usr/bin:/bin"
    return prefix


@pytest.fixture
def example(w):
    """The example project, outside the checkout."""
    icd = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    w.env["VK_ICD_FILENAMES"] = icd[0] if icd else need("lavapipe")
    for folder in ("shaders", "examples"):
        shutil.copytree(ROOT / folder, w.dir / "my project" / folder)
    return w.dir / "my project"


@pytest.fixture
def new_glslc():
    return need("glslc", newer=True)


@pytest.fixture
def whole_glslc(w, request):
    """Makes the `glslc` on PATH one that no worker can load, so that the client runs it."""
    if not request.config.wine and toolchains.is_thin(need("glslc")):
        copy = toolchains.copy_whole_glslc(w, w.base / "whole")
        w.env["PATH"] = f"{copy.parent}:{w.env['PATH']}"


def real_compiler(w, name):
    """Puts Slang or DXC on the PATH. No package has either, so their tests may always skip."""
    variable = f"TEST_{name.upper()}"
    if not os.environ.get(variable) or "TEST_UNDER_WINE" in os.environ:
        pytest.skip(f"needs {variable}")
    path = Path(os.environ[variable]).absolute()
    folder = w.base / "compilers"
    folder.mkdir(exist_ok=True)
    (folder / name).symlink_to(path)
    w.env["PATH"] += f":{folder}"
    return path


@pytest.fixture
def slangc(w):
    return real_compiler(w, "slangc")


@pytest.fixture
def dxc(w):
    return real_compiler(w, "dxc")


@pytest.fixture(params=["resident", "external"])
def wrapper(request):
    """The system's glslc, in a resident worker or run by the client."""
    if request.param == "external":
        request.getfixturevalue("whole_glslc")
    return ["shaderd-glslc"] if request.param == "resident" else ["shaderd-client", "glslc"]


@pytest.fixture
def faults(w):
    """Sets the percentage of the daemon's forks or writes that fail."""
    folder = w.base / "faults"
    folder.mkdir()
    w.env.update(FAULTS=folder, LD_PRELOAD=w.build / "tests/libfaults.so")
    return lambda kind, percent: (folder / kind).write_text(str(percent))
