"""One set of scenarios that every build and binding must play alike. See docs/platforms.md.

A runner is a program `RUNNER SCRIPT SAVES LOADS`, like runner.c. `assert_conforms` tests one.
"""

import functools
import hashlib
import tempfile
from pathlib import Path
from typing import NamedTuple

from conformance.players import PackagePlayer
from conformance.scenarios import scenarios
from conformance.script import config_fields, script
from toolchains import c_program, run

RUNNER = Path(__file__).with_name("runner.c")
HASHES = Path(__file__).with_name("hashes.txt")


class Outcome(NamedTuple):
    """What a scenario printed, and the files that it saved, by name."""

    lines: list
    files: dict

    def digest(self):
        parts = "\n".join(self.lines).encode(), *self.files.values()
        return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def outcome(name, lines, folder):
    files = (given["file"] for command, given in scenarios()[name].calls if command == "save")
    return Outcome(lines, {file: (folder / file).read_bytes() for file in files})


@functools.cache
def expected(name):
    """A scenario's outcome through the Python package."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        return outcome(name, PackagePlayer(folder, folder).run(scenarios()[name].calls), folder)


def current_hashes():
    return "".join(f"{expected(name).digest()} {name}\n" for name in scenarios())


def c_runner(flavour, folder):
    (folder / "config_fields.h").write_text(config_fields())
    return c_program(flavour, RUNNER, folder)


def assert_same_lines(name, lines, wanted):
    for number, (line, right) in enumerate(zip(lines, wanted, strict=False)):
        assert line == right, f"{name}, answer {number}: {line} should be {right}"
    assert len(lines) == len(wanted), f"{name} gave {len(lines)} answers, not {len(wanted)}"


def assert_conforms(command, folder, env=None):
    """The runner gives the package's answers and bytes, resuming from the package's saves."""
    saves, loads = folder / "saves", folder / "loads"
    saves.mkdir()
    loads.mkdir()
    for name in scenarios():
        for file, content in expected(name).files.items():
            (loads / file).write_bytes(content)
    (folder / "script.txt").write_text(script(), "ascii")

    printed = run(*command, "script.txt", "saves", "loads", env=env, cwd=folder)
    sections = {name: lines for name, *lines in map(str.splitlines, printed.split("# ")[1:])}
    assert list(sections) == list(scenarios()), "the runner did not echo every scenario's name"
    for name, lines in sections.items():
        assert_same_lines(name, lines, expected(name).lines)
        for file, content in outcome(name, lines, saves).files.items():
            assert content == expected(name).files[file], f"{file} has other bytes"
