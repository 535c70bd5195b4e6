"""Models, dynamic programming and simulation. Exact answers come from linear algebra."""

import itertools

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import oracle
import qbrain
from qbrain import Brain, Model
from qbrain.planning import METHODS
from variants import RULES


def random_arrays(seed, states, actions, successors, ending=0.0):
    """With `ending`, the last state is terminal, and that share of the pairs can reach it."""
    random = np.random.default_rng(seed)
    chances = np.zeros((states, actions, states))
    for pair in np.ndindex(states, actions):
        np.add.at(
            chances[pair],
            random.integers(states, size=successors),
            random.random(successors) + 0.05,
        )
        chances[pair][-1] += random.random() < ending
    rewards = random.normal(size=(states, actions))
    if ending:
        chances[-1], rewards[-1] = np.eye(states)[-1], 0
    return chances / chances.sum(axis=2, keepdims=True), rewards


def exact_values(chances, rewards, policy, gamma):
    states = np.arange(len(rewards))
    return np.linalg.solve(
        np.eye(len(states)) - gamma * chances[states, policy], rewards[states, policy]
    )


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(1, 5), st.integers(1, 3), st.integers(1, 3)),
    ending=st.sampled_from([0, 0.3]),
    gamma=st.sampled_from([0, 0.3, 0.9, 0.999]),
    method=st.sampled_from(METHODS),
    tolerance=st.sampled_from([1e-2, 1e-8]),
)
def test_values_lie_within_the_stated_bound(seed, shape, ending, gamma, method, tolerance):
    arrays = random_arrays(seed, *shape, ending)
    policies = itertools.product(range(shape[1]), repeat=shape[0])
    best = np.max([exact_values(*arrays, list(policy), gamma) for policy in policies], axis=0)
    solution = qbrain.solve(Model.from_arrays(*arrays), gamma, method=method, tolerance=tolerance)
    assert solution.error_bound <= tolerance
    # The second term is the reference's own rounding.
    slack = solution.error_bound + 1e-14 / (1 - gamma) ** 2
    assert solution.values == approx(best, abs=slack)
    assert exact_values(*arrays, solution.policy, gamma) == approx(best, abs=2 * slack)


@settings(max_examples=200)
@given(seed=st.integers(0, 10**6), states=st.integers(2, 5), method=st.sampled_from(METHODS))
def test_gamma_1_is_solved_or_found_to_diverge(seed, states, method):
    chances, rewards = random_arrays(seed, states, 2, 1 + seed % 2, 0.4)
    rewards = np.round(rewards - 0.5) * (rewards != 0)
    rewards += (rewards != 0) * np.random.default_rng(seed).random(rewards.shape) * 0.3
    policies = itertools.product(range(2), repeat=states)
    limit = np.max(
        [exact_values(chances, rewards, list(policy), 1 - 1e-9) for policy in policies], axis=0
    )
    model = Model.from_arrays(chances, rewards)
    if np.abs(limit).max() > 1e5:
        with pytest.raises(qbrain.DivergedError, match="diverge at gamma 1: from state"):
            qbrain.solve(model, 1, method=method)
    else:
        solution = qbrain.solve(model, 1, method=method)
        assert solution.values == approx(limit, rel=1e-4, abs=1e-4)
        assert qbrain.evaluate_policy(model, solution.policy, 1) == approx(
            solution.values, abs=1e-7
        )


@pytest.mark.parametrize("method", METHODS)
def test_at_gamma_1_ties_do_not_lead_in_circles(method):
    model = Model.from_gymnasium(gymnasium.make("FrozenLake8x8-v1"))
    solution = qbrain.solve(model, 1, method=method)
    assert solution.start_value == approx(1, abs=1e-8)
    assert qbrain.evaluate_policy(model, solution.policy, 1)[0] == approx(1, abs=1e-8)


@pytest.mark.parametrize(
    ("text", "message"),
    [("S.#G", "row 1, column 1 the episode may never end"), ("step: 1\nS.G", "collected for ever")],
)
def test_divergence_names_the_place(text, message):
    with pytest.raises(qbrain.DivergedError, match=message):
        qbrain.solve(Model.from_map(text), 1)


def test_a_policy_that_never_ends_diverges():
    with pytest.raises(qbrain.DivergedError):
        qbrain.evaluate_policy(Model.from_map("S.G"), [3, 3, -1], gamma=1)


def test_work_is_limited():
    with pytest.raises(qbrain.LimitError, match="after 5 sweeps"):
        qbrain.solve(Model.from_arrays(*random_arrays(0, 30, 2, 1)), 0.999, max_sweeps=5)


def test_huge_values_are_solved_as_far_as_doubles_go():
    chances, rewards = random_arrays(1, 30, 3, 2)
    small, huge = (qbrain.solve(Model.from_arrays(chances, rewards * scale)) for scale in (1, 1e15))
    assert huge.values == approx(small.values * 1e15, rel=1e-8)


def test_a_mixed_policy_is_evaluated():
    chances, rewards = random_arrays(2, 40, 3, 3)
    policy = np.random.default_rng(0).dirichlet(np.ones(3), 40)
    mixed = (
        np.einsum("sa,san->sn", policy, chances)[:, None],
        (policy * rewards).sum(axis=1, keepdims=True),
    )
    values = qbrain.evaluate_policy(Model.from_arrays(chances, rewards), policy, 0.95)
    assert values == approx(exact_values(*mixed, np.zeros(40, int), 0.95), abs=1e-8)


def test_taxis_optimum():
    model = Model.from_gymnasium(gymnasium.make("Taxi-v4"))
    assert qbrain.solve(model, 1).start_value == approx(7.93)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda: Model.from_transitions([(0, 0, 1, 1, 0), (1, 2, 0, 0.9, 0)]),
            "state 1, action 2: the probabilities sum to 0.9, not 1",
        ),
        (
            lambda: Model.from_transitions([(0, 0, 0, 1.5, 0), (0, 0, 1, -0.5, 0)]),
            "state 0, action 0: the probability of state 0 is 1.5",
        ),
        (
            lambda: Model.from_transitions([(0, 0, 5, 1, 0)], states=2),
            "transition 0 goes from state 0 to 5",
        ),
        (lambda: Model.from_transitions([(0, -1, 0, 1, 0)]), "transition 0 has action -1"),
        (lambda: Model.from_transitions([(0, 0, 0, 1, np.nan)]), "the reward is nan"),
        (lambda: Model.from_transitions([(0, 0, 1, 1, 0)], starts=[0.2, 0.2]), "start sum to 0.4"),
        (lambda: Model.from_transitions([(0, 0, 1)]), "must be rows of"),
        (
            lambda: Model.from_arrays(np.zeros((2, 1, 2)), np.zeros((2, 1))),
            "state 0, action 0: the probabilities sum to 0",
        ),
        (
            lambda: Model.from_arrays(np.ones((2, 3, 4)), np.zeros((2, 3))),
            "needs .states, actions, states",
        ),
        (lambda: Model.from_arrays(np.ones((1, 3, 1)), np.zeros(3)), r"rewards has shape \(3,\)"),
        (lambda: Model.from_gymnasium(gymnasium.make("CartPole-v1")), "no table of transitions"),
        (lambda: qbrain.solve(Model.from_map("SG"), 1.1), "gamma is 1.1"),
        (
            lambda: qbrain.evaluate_policy(Model.from_map("SG"), np.ones((2, 4))),
            "state 0: the policy's chances sum to 4",
        ),
        (
            lambda: Brain("sarsa", states=3, actions=4).simulate(Model.from_map("SG"), steps=1),
            "3 states, but the model has 2",
        ),
        (lambda: Brain("sarsa", states=2, actions=4).simulate(Model.from_map("SG")), "budget"),
    ],
)
def test_errors_name_the_place(build, message):
    with pytest.raises(qbrain.ArgumentError, match=message):
        build()


@pytest.mark.parametrize("algorithm", ["q_learning", "double_q", "sarsa"])
def test_a_solution_seeds_a_brain(algorithm):
    model = Model.from_transitions([(0, 0, 1, 1, -1), (0, 2, 2, 1, -9), (1, 1, 2, 1, -2)])
    brain = Brain(algorithm, states=3, actions=3, gamma=0.5)
    brain.start_from(qbrain.solve(model, 0.5))
    assert brain.q_values(0)[[0, 2]].tolist() == [-2, -9]
    assert brain.act([0, 1], greedy=True).tolist() == [0, 1]
    brain.update(1, 1, -102, None, terminated=True)
    assert brain.value(1) > -5


@pytest.mark.parametrize("rule", RULES)
def test_simulation_equals_the_oracle_on_the_same_model(rule):
    outcomes = {
        (0, 0): [(1, 0.25, 1), (2, 0.75, 0)], (0, 1): [(0, 1, -1)],
        (1, 1): [(0, 0.5, 2), (3, 0.5, -3)],
        (2, 0): [(0, 1, 0.5)], (2, 1): [(1, 0.125, 0), (2, 0.5, 0), (3, 0.375, 4)],
    }  # fmt: skip
    model = Model.from_transitions(
        [(*pair, *one) for pair, some in outcomes.items() for one in some], starts=[0.5, 0, 0.5, 0]
    )
    algorithm, options = RULES[rule]
    library, reference = (
        module.Brain(algorithm, states=4, actions=2, epsilon=0.4, **options)
        for module in (qbrain, oracle)
    )
    played = library.simulate(model, episodes=40, episode_limit=6)

    def draw(choices):
        if len(choices) == 1:
            return choices[0]
        mark = reference.random.draw().fraction
        return choices[np.searchsorted(np.cumsum([one[1] for one in choices]), mark, "right")]

    agent = reference.agent()
    for total, length in zip(*played, strict=True):
        (state, _), rewards = draw([(0, 0.5), (2, 0.5)]), [0]
        while state != 3 and len(rewards) <= 6:
            state, _, reward = draw(
                outcomes[state, agent.step(state, rewards[-1], [state != 1, 1])]
            )
            rewards.append(reward)
        agent.end(rewards[-1], state, truncated=state != 3, mask=[state != 1, 1])
        assert (total, length) == (sum(rewards), len(rewards) - 1)
    assert library.q_values(range(3)).tolist() == [reference.q_values(state) for state in range(3)]


def test_simulation_spends_its_budget_exactly():
    brain = Brain("q_learning", keys=True, actions=4)
    brain.simulate(Model.from_map("S...\n...G"), steps=1234)
    assert (brain.steps, brain.stats.agents) == (1234, 0)
