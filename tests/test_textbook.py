"""Published results: the examples of Sutton and Barto."""

import gymnasium
import numpy as np
import pytest
from pytest import approx

import qbrain
import textbook
from qbrain import Brain, Model


def grid(text):
    return np.array(text.split(), float)


def greedy_steps(brain, model):
    return qbrain.evaluate(brain, model, 1).lengths[0]


def test_corner_grid():
    expected = grid("0 -14 -20 -22  -14 -18 -20 -20  -20 -20 -18 -14  -22 -20 -14 0")
    assert qbrain.evaluate_policy(textbook.corner_grid(), gamma=1) == approx(expected, abs=1e-8)


def test_jumping_grid():
    random = grid("""3.31  8.79  4.43  5.32  1.49
                     1.52  2.99  2.25  1.91  0.55
                     0.05  0.74  0.67  0.36 -0.40
                    -0.97 -0.44 -0.35 -0.59 -1.18
                    -1.86 -1.35 -1.23 -1.42 -1.98""")
    best = grid("""21.98 24.42 21.98 19.42 17.48
                   19.78 21.98 19.78 17.80 16.02
                   17.80 19.78 17.80 16.02 14.42
                   16.02 17.80 16.02 14.42 12.98
                   14.42 16.02 14.42 12.98 11.68""")
    model = textbook.jumping_grid()
    assert qbrain.evaluate_policy(model, gamma=0.9) == approx(random, abs=0.005)
    values = qbrain.solve(model, 0.9).values
    assert values == approx(best, abs=0.005)
    assert values[1] == approx(24.419428, abs=1e-6)


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("td", {}),
        ("td", {"trace_decay": 0.5}),
        ("monte_carlo", {"state_values": True}),
        ("monte_carlo", {"state_values": True, "every_visit": True}),
    ],
)
def test_random_walk(algorithm, settings):
    brain = Brain(algorithm, states=7, gamma=1, initial_value=0.5, **settings)
    brain.simulate(textbook.random_walk(), episodes=50_000)
    assert brain.value(range(1, 6)) == approx(np.arange(1, 6) / 6, abs=0.025)


def test_windy_grid():
    model = Model.from_map_file(textbook.MAPS / "windy.map")
    assert qbrain.solve(model, 1).start_value == approx(-15)
    routes = []
    for seed in range(20):
        brain = Brain("sarsa", states=70, actions=4, gamma=1, alpha=0.5, epsilon=0.1, seed=seed)
        routes.append(brain.simulate(model, episodes=500, episode_limit=10**6).lengths.min())
    assert routes == [15] * 20


def test_sarsa_keeps_away_from_the_cliff_and_q_learning_does_not():
    assert textbook.cliff_returns("sarsa")[300:].mean() == approx(-25, abs=4)
    assert textbook.cliff_returns("q_learning")[300:].mean() == approx(-50, abs=4)
    model = Model.from_map_file(textbook.MAPS / "cliff.map")
    brain = Brain("q_learning", states=48, actions=4, gamma=1, alpha=0.5, epsilon=0.1)
    brain.simulate(model, episodes=500)
    assert greedy_steps(brain, model) == 13


def test_blackjack():
    env = gymnasium.make("Blackjack-v1", sab=True).unwrapped
    env.reset(seed=0)
    brain = Brain("monte_carlo", keys=True, actions=2, state_values=True, gamma=1)
    agent = brain.agent()
    for _ in range(60_000):
        env.player, env.dealer = [1, 2], [2, int(min(env.np_random.integers(1, 14), 10))]
        (total, ace), over = (13, True), False
        while not over:
            (total, _, ace), reward, over, *_ = env.step(
                agent.step(total * 2 + ace, action=int(total < 20))
            )
        agent.end(reward)
    # Three standard errors.
    assert brain.value(13 * 2 + 1) == approx(-0.27726, abs=0.012)


def test_maximisation_bias():
    single, double = textbook.share_going_left("q_learning"), textbook.share_going_left("double_q")
    assert single.max() == approx(0.94, abs=0.03)
    assert 12 <= single.argmax() <= 30
    assert single[-20:].mean() == approx(0.13, abs=0.03)
    assert double[0] == approx(0.5, abs=0.05)
    assert double[-20:].mean() == approx(0.07, abs=0.02)


@pytest.mark.parametrize(
    ("planning_steps", "earliest", "latest"), [(0, 18, 32), (5, 4, 8), (50, 2, 4)]
)
def test_dyna_maze(planning_steps, earliest, latest):
    flat_from = 1 + np.argmax(textbook.maze_steps(planning_steps) < 30)
    assert earliest <= flat_from <= latest


def test_the_mazes_shortest_route():
    model = Model.from_map_file(textbook.MAPS / "maze.map")
    brain = Brain("dyna_q", states=model.states, actions=4)
    brain.start_from(qbrain.solve(model, 0.95))
    assert greedy_steps(brain, model) == 14
