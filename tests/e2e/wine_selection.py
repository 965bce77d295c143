"""Which tests run under Wine. Each pattern is matched against FILE::TEST[CASE], without test_."""

from fnmatch import fnmatchcase

import pytest

# What CI runs.
CORE = [
    "windows::*",
    "cases::*",
    "build::a_manifest_expands*",
    "build::one_failing_variant*",
    "glslang::another_checkout*",
    "glslc::every_form_of_include*",
    "glslc::the_rest_equals*resident*-fpreserve-bindings*",
    "store::results_and_counters*",
    "store::a_damaged_database*",
]

CANNOT_RUN = {
    "it is about Linux's limits, namespaces, signals or descriptors": [
        "process_context::*",
        "process_states::*",
        "external_files::*",
        "streams::*",
        "glslang_streams::*",
        "fault_run::*",
        "output_folder::*",
        "random_sets::*",
        "glslc::a_short_write*",
    ],
    "it has shaderd start a shell script or a program for Linux": [
        "untouched::an_unknown_option_lifts*",
        "untouched::another_program_runs*",
        "settings::the_sdks_compiler*",
        "untouched::disabled_it_adds_no_check*",
    ],
    "it needs Linux's Make or CMake to read Windows' paths": [
        "build::the_depfile_is_escaped*",
        "depfiles::*",
        "cmake_function::*",
        "examples::*",
    ],
    "it names a file as Windows does not allow": ["build::recorded_calls_give*"],
    "Wine's console rewrites what is drawn on it": ["build::a_terminal_gets*"],
    "it finds the config file by XDG_CONFIG_HOME": ["settings::a_comment_may_follow*"],
    "glslc.exe writes CRLF and the system's code page, where shaderd writes LF and UTF-8": [
        "glslc::a_compile_equals*o u t.spv*",
        "glslc::without_any_glslc*",
    ],
    "the fork server, the team server, the queue, systemd and the package are for Linux": [
        "queue::*",
        "failover::*",
        "fork_server::*",
        "server::*",
        "install::*",
    ],
    "test_windows.py has it, with an exception in place of the signal": [
        "cases::a_crash_names_its_signal*"
    ],
}
LINUX_FIXTURES = {
    "faults": "it makes system calls fail through LD_PRELOAD",
}


def matches(item, patterns):
    name = f"{item.path.stem.removeprefix('test_')}::{item.name.removeprefix('test_')}"
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def select(config, items):
    if not config.wine:
        kept = [item for item in items if not matches(item, ["windows::*"])]
    else:
        kept = [item for item in items if config.wine.runs_all or matches(item, CORE)]
        for item in kept:
            reasons = [why for why, patterns in CANNOT_RUN.items() if matches(item, patterns)]
            reasons += [why for name, why in LINUX_FIXTURES.items() if name in item.fixturenames]
            if reasons:
                item.add_marker(pytest.mark.skip(f"not under Wine: {reasons[0]}"))
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = kept
