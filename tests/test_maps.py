"""Text maps, as people really type and save them."""

import gymnasium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import qbrain
from qbrain import Model
from textbook import MAPS

CLEAN = "slip: 0.25\npit: -5\nwind: 0 1 0 0\nS.#.\n.P.C\n...G\n"


def meaning(text):
    model = Model.from_map(text)
    return model.cells, qbrain.solve(model, 0.9).values.tolist()


def with_rows(row):
    return "\n".join(line if ":" in line else row(line) for line in CLEAN.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.upper(),
        CLEAN.lower(),
        CLEAN.replace("\n", "  \t\n\n   "),
        CLEAN.rstrip(),
        CLEAN.replace("\n", " // a remark: 5\n"),
        CLEAN.replace(": ", "="),
        CLEAN.replace(": ", " = "),
        CLEAN.replace(":", ""),
        CLEAN.replace("0.25", "0,25"),
        CLEAN.replace("0.25", ".25"),
        CLEAN.replace("0.25", "2.5e-1"),
        CLEAN.replace("0.25", "1/4"),
        CLEAN.replace("0.25", "25%"),
        CLEAN.replace("0 1 0 0", "0, 1, 0, 0"),
        CLEAN.replace("P", "H").replace("S.", "SF"),
        "\n".join(CLEAN.splitlines()[3:] + CLEAN.splitlines()[:3]),
        *(with_rows(separator.join) for separator in (" ", ",", ";", "\t", ", ")),
        *(
            f"{title}\n{CLEAN}"
            for title in (
                "My first map",
                "Cliff walk",
                "Cliff",
                "Maze",
                "Level 2",
                "Level 1: the pit",
                "# a comment",
                "title: S.G",
                "Žofiina mapa",
                "Cave v1.2,,,",
            )
        ),
        CLEAN.replace("S.#.", "# the rows follow\nS.#."),
    ],
)
def test_other_ways_to_write_the_same_map(text):
    assert meaning(text) == meaning(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S..\n\n..\n..G", "line 3: this row has 2 cells, but the first, on line 1, has 3"),
        ("S.?\n..G", r"line 1: cell 3 is \?"),
        ("XXX\nS.G", "line 1: cell 1 is X"),
        ("S.XY\n...G", "line 1: cell 3 is X"),
        ("A..B\nS..G", "line 1: cell 1 is A"),
        ("#AB#\nS..G", "line 1: cell 2 is A"),
        ("WOOW\nS..G", "line 1"),
        ("S.é\n..G", "cell 3 is a special character"),
        ("#####\n#S G#\n#####", "line 2: there is a gap"),
        ("S,,G\n.,,.", "line 1: there is a gap"),
        ("slp: 0.1\nSG", '"slp" is not a setting'),
        ("slp 0.1\nSG", '"slp" is not a setting'),
        ("slip: lots\nSG", 'slip is "lots"'),
        ("slip: 2\nSG", "slip is 2"),
        ("goal: 1,000\nSG", "thousands or decimals"),
        ("step: 1\nstep: 2\nSG", "line 2: step is set twice"),
        ("wind: 0 1 2\nSG", "wind has 3 numbers, but the map has 2 columns"),
        ("wind: 0 0.5\nSG", "whole number"),
        ("..G", "no start"),
        ("", "no rows"),
        ("SG".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(qbrain.ArgumentError, match=message):
        Model.from_map(text)


@settings(max_examples=300)
@given(st.text("S.G#PC \n\r,:1-/slipwnd", max_size=40))
def test_any_text_gives_a_model_or_an_error(text):
    try:
        model = Model.from_map(text)
    except qbrain.ArgumentError:
        return
    assert "S" in "".join(model.cells)
    assert model.starts.sum() == approx(1)


@pytest.mark.parametrize(("name", "env"), [("lake", "FrozenLake-v1"), ("cliff", "CliffWalking-v1")])
def test_maps_have_gymnasiums_rules(name, env):
    typed = Model.from_map_file(MAPS / f"{name}.map")
    standable = [letter in ".S" for letter in "".join(typed.cells)]
    ours, theirs = (
        qbrain.evaluate_policy(model, gamma=0.9)[standable]
        for model in (typed, Model.from_gymnasium(gymnasium.make(env)))
    )
    assert ours == approx(theirs, abs=1e-7)
    assert qbrain.solve(typed).start_value == approx(
        qbrain.solve(Model.from_gymnasium(gymnasium.make(env))).start_value, abs=1e-7
    )


def test_a_goal_is_worth_reaching_when_steps_are_free():
    assert qbrain.solve(Model.from_map("step: 0\nS.G"), 0.5).start_value == approx(0.5)
