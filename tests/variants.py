"""Every kind of tabular brain, and random play to put one through."""

import numpy as np

import qbrain

STATES = 7

RULES = {
    "first_visit": ("monte_carlo", {}),
    "every_visit": ("monte_carlo", {"every_visit": True, "alpha": 0.25}),
    "monte_carlo_states": ("monte_carlo", {"state_values": True}),
    "td": ("td", {}),
    "td_lambda": ("td", {"trace_decay": 0.8, "accumulating_traces": True, "alpha": 0.1}),
    "sarsa": ("sarsa", {}),
    "sarsa_lambda": ("sarsa", {"trace_decay": 0.7}),
    "q_learning": ("q_learning", {}),
    "watkins": ("q_learning", {"trace_decay": 0.9, "alpha": 0.2}),
    "q_replay": ("q_learning", {"replay_capacity": 13, "replay_updates": 2}),
    "expected_sarsa": ("expected_sarsa", {}),
    "expected_replay": ("expected_sarsa", {"replay_capacity": 50}),
    "double_q": ("double_q", {}),
    "double_replay": ("double_q", {"replay_capacity": 20, "replay_updates": 1}),
    "dyna_q": ("dyna_q", {"planning_steps": 3}),
}
OBSERVATIONS = {
    "index": {"states": STATES},
    "keys": {"keys": True},
    "tiles": {"vector": 2, "low": (-1, 0), "high": (1, 5), "tiles": (3, 2), "tilings": 5},
}
ACTIONS = {
    "three": 3,
    "eight": 8,
    "wide": 37,
    "branches": (2, 3),
    "bins": (qbrain.Bins(0, 360, 6, wraps=True), qbrain.Bins(-1, 1, 3)),
}


def kinds():
    """Each rule with each observation that it allows."""
    return [
        (rule, observation)
        for rule, (algorithm, _) in RULES.items()
        for observation in OBSERVATIONS
        if observation != "tiles" or algorithm not in ("monte_carlo", "dyna_q")
    ]


def arguments(rule, observation="index", actions="three", **more):
    algorithm, settings = RULES[rule]
    return algorithm, {**settings, **OBSERVATIONS[observation], "actions": ACTIONS[actions], **more}


def make(*kind, **more):
    algorithm, settings = arguments(*kind, **more)
    return qbrain.Brain(algorithm, **settings)


class Game:
    """Random observations, masks and actions that fit a brain's settings."""

    def __init__(self, settings, seed=0):
        self.random = np.random.default_rng(seed)
        self.settings = settings
        self.branches = (
            settings["actions"]
            if isinstance(settings["actions"], tuple)
            else (settings["actions"],)
        )

    def observation(self):
        if "vector" in self.settings:
            return self.random.uniform((-1.2, -0.5), (1.2, 5.5)).tolist()
        state = int(self.random.integers(STATES))
        return state * (2**64 - 1) // (STATES - 1) if "keys" in self.settings else state

    def reward(self):
        return float(self.random.choice([0, 1, -1, self.random.normal()]))

    def mask(self):
        masks = [
            self.random.random(b if isinstance(b, int) else b.count) < 0.6 for b in self.branches
        ]
        for mask in masks:
            mask[self.random.integers(len(mask))] = True
        return np.concatenate(masks)

    def action(self):
        actions = [
            int(self.random.integers(b))
            if isinstance(b, int)
            else self.random.uniform(-400, 400) * b.high / 360
            for b in self.branches
        ]
        return actions if len(actions) > 1 else actions[0]

    def play(self, agents, moves):
        """Makes random calls on the agents, and returns the actions that they chose."""
        chosen = []
        for _ in range(moves):
            agent = agents[self.random.integers(len(agents))]
            move = self.random.random()
            if move < 0.05:
                agent.end(self.reward())
            elif move < 0.1:
                agent.end(self.reward(), self.observation(), truncated=True, mask=self.mask())
            elif move < 0.11:
                agent.reset()
            elif move < 0.18:
                agent.reward(self.reward())
            elif move < 0.25:
                chosen.append(agent.step(self.observation(), self.reward(), action=self.action()))
            else:
                chosen.append(
                    agent.step(
                        self.observation(), self.reward(), self.mask() if move < 0.5 else None
                    )
                )
        return np.array(chosen).tolist()
