"""Every implementation plays the scenarios alike, and as they were played before."""

import os

import pytest

import conformance
import toolchains
from conformance.players import OraclePlayer
from conformance.scenarios import scenarios
from qbrain.settings import ALGORITHMS


def test_every_algorithm_has_a_scenario():
    calls = (call for scenario in scenarios().values() for call in scenario.calls)
    assert {given["algorithm"] for command, given in calls if command == "create"} == {*ALGORITHMS}


def test_pinned_hashes():
    """After a deliberate change, run this with QBRAIN_PIN=1 and commit the new hashes."""
    if os.environ.get("QBRAIN_PIN"):
        conformance.HASHES.write_text(conformance.current_hashes())
    assert conformance.current_hashes().splitlines() == conformance.HASHES.read_text().splitlines()


def test_the_oracle():
    for name, scenario in scenarios().items():
        if scenario.oracle:
            lines = OraclePlayer().run(scenario.calls)
            conformance.assert_same_lines(name, lines, conformance.expected(name).lines)


@pytest.mark.parametrize("flavour", toolchains.flavours())
def test_native_build_in_both_floating_point_modes(flavour, tmp_path):
    command = conformance.c_runner(flavour, tmp_path)
    for mode, options in ("usual", []), ("hostile", ["--hostile"]):
        (tmp_path / mode).mkdir()
        conformance.assert_conforms([*command, *options], tmp_path / mode)
