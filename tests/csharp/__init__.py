"""One build of bindings/csharp/Tests, which runs on .NET and on Mono."""

import functools
import os
from pathlib import Path

import pytest

import toolchains
from tools import csharp

FOLDER = toolchains.ROOT / "bindings/csharp"
ARTIFACTS = toolchains.BUILD / "csharp"

each_runtime = pytest.mark.parametrize(
    "runtime",
    [
        pytest.param("dotnet", marks=pytest.mark.csharp),
        pytest.param("mono", marks=pytest.mark.mono),
    ],
)


@functools.cache
def program():
    """Only the first of pytest's workers builds, as another build would replace files in use."""
    run, stamp = os.environ.get("PYTEST_XDIST_TESTRUNUID"), ARTIFACTS / "last-run"
    project = FOLDER / "Tests/QBrain.Tests.csproj"
    with toolchains.locked("csharp"):
        built_in, _, path = stamp.read_text().partition(" ") if stamp.exists() else ("", "", "")
        if built_in != run:
            path = csharp.build(project, toolchains.library(), ARTIFACTS)
            stamp.write_text(f"{run} {path}")
    return Path(path)


def command(runtime, *words):
    return [csharp.launcher(runtime), program(), *words]
