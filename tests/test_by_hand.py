"""Each rule against numbers worked on paper. Unless a test says, alpha is 0.5 and gamma 0.9."""

import math

import numpy as np
import pytest
from pytest import approx

import qbrain
from variants import Game


def brain_with(algorithm, values=(), **settings):
    brain = qbrain.Brain(
        algorithm, **{"states": 4, "actions": 2, "alpha": 0.5, "gamma": 0.9, **settings}
    )
    for state, row in enumerate(values):
        brain.set_q_values(state, row)
    return brain


def teach(brain, *steps, last_reward=None):
    """Each step is (state, the reward that led there, the action to take)."""
    agent = brain.agent()
    for state, reward, action in steps:
        agent.step(state, reward, action=action)
    if last_reward is not None:
        agent.end(last_reward)


@pytest.mark.parametrize(
    ("algorithm", "settings", "expected"),
    [
        ("q_learning", {}, 2 + 0.5 * (1 + 0.9 * 10 - 2)),
        ("dyna_q", {"planning_steps": 0}, 6),
        ("dyna_q", {"planning_steps": 2}, 9),  # 2 -> 6 -> 8 -> 9
        ("q_learning", {"replay_capacity": 1, "replay_updates": 1}, 8),
        ("sarsa", {}, 2 + 0.5 * (1 + 0.9 * 4 - 2)),
        ("expected_sarsa", {"epsilon": 0.2}, 2 + 0.5 * (1 + 0.9 * (0.1 * 4 + 0.9 * 10) - 2)),
        (
            "expected_sarsa",
            {"temperature": 6 / math.log(3)},
            2 + 0.5 * (1 + 0.9 * (0.25 * 4 + 0.75 * 10) - 2),
        ),
        ("double_q", {}, (6 + 2) / 2),  # one of the two tables moves
    ],
)
def test_one_step(algorithm, settings, expected):
    taught, told = (brain_with(algorithm, [[0, 2], [4, 10]], **settings) for _ in range(2))
    teach(taught, (0, 0, 1), (1, 1, 0))
    told.update(0, 1, 1, 1, next_action=0)
    for brain in taught, told:
        assert brain.q_values([0, 1]) == approx(np.array([[0, expected], [4, 10]]))


def test_td():
    brain = brain_with("td", [2, 10])
    teach(brain, (0, 0, 1), (1, 1, 0), last_reward=4)
    assert brain.value([0, 1]).tolist() == approx([6, 7])


# Returns from the three steps are 1 + 0.5 * 2 + 0.25 * 8 = 4, then 6, then 8.
LOOP = (0, 0, 0), (1, 1, 0), (0, 2, 0)


@pytest.mark.parametrize("state_values", [False, True])
@pytest.mark.parametrize(
    ("settings", "expected", "visits"),
    [
        ({"alpha": qbrain.RUNNING_MEAN}, [4, 6], [1, 1]),
        ({"alpha": qbrain.RUNNING_MEAN, "every_visit": True}, [6, 6], [2, 1]),
        ({"alpha": 0.25}, [1, 1.5], [1, 1]),
        ({"alpha": 0.25, "every_visit": True}, [2.5, 1.5], [2, 1]),  # 0 -> 2 -> 2.5
    ],
)
def test_monte_carlo(settings, expected, visits, state_values):
    brain = brain_with("monte_carlo", gamma=0.5, state_values=state_values, **settings)
    teach(brain, *LOOP, last_reward=8)
    assert brain.q_values([0, 1])[:, 0].tolist() == expected
    assert brain.visits([0, 1])[:, 0].tolist() == visits


def test_monte_carlo_takes_the_mean_of_returns_by_default():
    brain = qbrain.Brain("monte_carlo", states=1, actions=1)
    for reward in 3, 5, 10:
        teach(brain, (0, 0, 0), last_reward=reward)
    assert brain.value(0) == approx(6)


@pytest.mark.parametrize("algorithm", ["td", "sarsa", "q_learning"])
@pytest.mark.parametrize(("accumulating", "revisited"), [(False, 4), (True, 4 * (1 + 0.45**2))])
def test_traces(algorithm, accumulating, revisited):
    brain = brain_with(algorithm, trace_decay=0.5, accumulating_traces=accumulating)
    teach(brain, (0, 0, 0), (1, 0, 0), (0, 0, 0), last_reward=8)
    assert brain.q_values([0, 1])[:, 0].tolist() == approx([revisited, 4 * 0.45])


@pytest.mark.parametrize(("algorithm", "expected"), [("q_learning", 0.9), ("sarsa", 4 * 0.45)])
def test_only_watkins_cuts_traces_after_exploring(algorithm, expected):
    brain = brain_with(algorithm, [[0, 0], [0, 2]], trace_decay=0.5)
    teach(brain, (0, 0, 0), (1, 0, 0), last_reward=8)
    assert brain.q_values(0)[0] == approx(expected)


def test_expected_sarsa_without_exploring_is_q_learning():
    settings = {"states": 7, "actions": 3, "epsilon": 0.0}
    brains = [qbrain.Brain(algorithm, **settings) for algorithm in ("expected_sarsa", "q_learning")]
    for brain in brains:
        Game(settings).play([brain.agent()], 500)
    assert brains[0].q_values(range(7)).tolist() == brains[1].q_values(range(7)).tolist()


def test_tile_coding_shares_a_step_among_tilings_and_neighbours():
    brain = qbrain.Brain(
        "q_learning", vector=1, low=0, high=1, tiles=1, tilings=4, actions=1, alpha=0.5
    )
    brain.update([0.1], 0, 8, None, terminated=True)
    # Each quarter further on has left one more of the four tiles.
    assert brain.value([[-5], [0.1], [0.3], [0.6], [0.9], [1], [7]]).tolist() == [
        4,
        4,
        3,
        2,
        1,
        0,
        0,
    ]


def test_softmax_shares():
    brain = brain_with("q_learning", [[0, 2 * math.log(3)]], temperature=2.0)
    assert brain.act(np.zeros(40_000, int)).mean() == approx(0.75, abs=0.01)


def test_rewards_between_steps_add_up():
    brain = brain_with("q_learning", alpha=1.0)
    agent = brain.agent()
    agent.reward(100)  # before any action, so nothing earned it
    agent.step(0, 50, action=0)
    agent.reward(1)
    agent.reward(2)
    agent.step(1, 4, action=0)
    agent.reward(8)
    agent.end(16)
    assert brain.value([0, 1]).tolist() == [7, 24]
    assert brain.stats.last_return == 31


@pytest.mark.parametrize(
    ("schedule", "values"),
    [
        (qbrain.linear(1, 0.2, steps=4), [1, 0.8, 0.6, 0.4, 0.2, 0.2]),
        (qbrain.exponential(1, 0.125, steps=3), [1, 0.5, 0.25, 0.125, 0.125, 0.125]),
        (qbrain.harmonic(1, 0.3, steps=1), [1, 0.5, 1 / 3, 0.3, 0.3, 0.3]),
        (qbrain.linear(1, 0, episodes=2), [1, 1, 0.5, 0.5, 0, 0]),
    ],
)
def test_schedules(schedule, values):
    brain = brain_with("q_learning", epsilon=schedule, alpha=schedule)
    agent = brain.agent()
    for step, expected in enumerate(values):
        assert (brain.epsilon, brain.stats.alpha) == approx((expected, expected))
        agent.step(0)
        if step % 2:
            agent.end()


def test_statistics():
    brain = brain_with("q_learning", alpha=0.0)
    teach(brain, (0, 0, 0), (1, 2, 0), (2, 2, 0), last_reward=2)
    teach(brain, (0, 0, 0), last_reward=-2)
    stats = brain.stats
    assert (stats.steps, stats.episodes, stats.updates) == (4, 2, 4)
    assert (stats.last_return, stats.mean_return, stats.mean_length) == (-2, 2, 2)
    assert stats.td_error == approx(2, rel=1e-4)


def test_optimistic_values_make_a_greedy_agent_try_everything():
    agent = qbrain.Brain("q_learning", keys=True, actions=20, initial_value=5, epsilon=0).agent()
    tried = []
    for _ in range(20):
        tried.append(agent.step(99))
        agent.end(1)
    assert sorted(tried) == list(range(20))


def test_angles_wrap():
    brain = qbrain.Brain(
        "q_learning", states=1, actions=qbrain.Bins(0, 360, 8, wraps=True), epsilon=1
    )
    assert sorted(set(brain.act(np.zeros(500, int)))) == list(range(0, 360, 45))
    agent = brain.agent()
    assert [agent.step(0, action=angle) for angle in (350, 360, -50, 725, 23)] == [0, 0, 315, 0, 45]


def test_branches_have_their_own_masks():
    brain = qbrain.Brain("q_learning", states=1, actions=(2, qbrain.Bins(-1, 1, 3)), epsilon=0)
    brain.set_q_values(0, [1, 2, 9, 3, 4, 5])
    assert brain.act(0).tolist() == [0, 1]
    assert brain.act(0, mask=[1, 1, 1, 1, 0]).tolist() == [1, 0]
