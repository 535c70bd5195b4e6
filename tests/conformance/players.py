"""Runs a scenario through the Python package, or through the oracle."""

import numpy as np

import oracle
import qbrain
from conformance.script import as_array
from qbrain.planning import METHODS


class Sights:
    """Images, perhaps with vectors, which can be indexed like an array of observations."""

    def __init__(self, given, prefix):
        width, height, row_bytes, format, self.bottom_up = map(int, given[prefix + "image"])
        self.format, size = (("rgba", 4), ("bgra", 4), ("rgb", 3), ("grey", 1))[format]
        rows = given[prefix + "pixels"].reshape(-1, height, row_bytes)
        self.pixels = rows[..., : width * size].reshape(-1, height, width, size)
        self.vectors = given.get(prefix + "vectors")

    def __getitem__(self, index):
        image = qbrain.Image(self.pixels[index], self.format, self.bottom_up)
        return image if self.vectors is None else (image, self.vectors[index])


def observations(given, prefix=""):
    if prefix + "image" in given:
        return Sights(given, prefix)
    return next(given[prefix + name] for name in ("states", "vectors") if prefix + name in given)


def imposed(given, prefix=""):
    """Each entry's action, as a bare number if there is one branch. None if there are none."""
    actions = given.get(f"{prefix}imposed", given.get(f"{prefix}imposed_controls"))
    return actions[:, 0] if actions is not None and actions.shape[1] == 1 else actions


def entry(array, index=0):
    item = None if array is None else array[index]
    return item.tolist() if isinstance(array, np.ndarray) else item


def chosen(given, actions):
    return [np.array(actions, "<f4" if given["controls"] else "<i4")]


class Player:
    """A method for each command, which returns the arrays to print. These suit both brains."""

    def __init__(self, saves=None, loads=None):
        self.saves, self.loads = saves, loads

    def run(self, calls):
        lines = []
        for command, given in calls:
            if command not in ("create", "configure"):
                given = {
                    name: value if isinstance(value, str) else as_array(name, value)[()]
                    for name, value in given.items()
                }
            if arrays := getattr(self, command)(given):
                lines.append(" ".join([command, *(array.tobytes().hex() for array in arrays)]))
        return lines

    def create(self, given):
        self.brain = self.Brain(**given)

    def step_one(self, agent, given, index):
        parts = observations(given), given["rewards"], given.get("masks"), imposed(given)
        return agent.step(*(entry(part, index) for part in parts))

    def end_one(self, agent, given, index, truncated):
        reward = entry(given["rewards"], index)
        if truncated:
            agent.end(
                reward, entry(observations(given), index), True, entry(given.get("masks"), index)
            )
        else:
            agent.end(reward)

    def step(self, given):
        return chosen(given, self.step_one(self.solo[given["agent"]], given, 0))

    def end(self, given):
        self.end_one(self.solo[given["agent"]], given, 0, False)

    def truncate(self, given):
        self.end_one(self.solo[given["agent"]], given, 0, True)

    def reward(self, given):
        self.solo[given["agent"]].reward(entry(given["rewards"]))

    def reset(self, given):
        self.solo[given["agent"]].reset()

    def mode(self, given):
        self.brain.greedy, self.brain.frozen = bool(given["greedy"]), bool(given["frozen"])

    def act(self, given):
        asked = entry(observations(given)), entry(given.get("masks")), bool(given["greedy"])
        return chosen(given, self.brain.act(*asked))

    def update(self, given):
        before = observations(given), imposed(given)
        after = given["next_rewards"], observations(given, "next_"), given["next_endings"]
        following = imposed(given, "next_"), given.get("next_masks")
        self.brain.update(*map(entry, (*before, *after, *following)))

    def values(self, given):
        return [np.array([self.brain.q_values(one) for one in observations(given)], "<f4")]

    def visits(self, given):
        return [np.array([self.brain.visits(one) for one in observations(given)], "<u4")]

    def stats(self, given):
        return [np.array([self.brain.steps, self.brain.episodes, self.brain.updates], "<u8")]


class OraclePlayer(Player):
    """It plays straight through a save and a load, so agreeing with it proves an exact resume."""

    Brain = oracle.Brain

    def save(self, given):
        pass

    load = save

    def configure(self, given):
        vars(self.brain).update(given)

    def spawn(self, given):
        if not given["resume"]:
            self.solo = [self.brain.agent() for _ in range(given["solo"])]
            self.members = [self.brain.agent() for _ in range(given["crowd"])]

    def crowd(self, given):
        ended = np.full(len(self.brain.actions.branches), 0 if given["controls"] else -1)
        actions = []
        for index, (agent, ending) in enumerate(zip(self.members, given["endings"], strict=True)):
            if ending:
                self.end_one(agent, given, index, truncated=ending == 2)
            actions.append(ended if ending else np.ravel(self.step_one(agent, given, index)))
        return chosen(given, actions)

    def crowd_reward(self, given):
        for agent, reward in zip(self.members, given["rewards"], strict=True):
            agent.reward(reward)

    def match(self, given):
        for agent, reward in zip(self.solo, given["rewards"], strict=True):
            agent.end(reward)


class PackagePlayer(Player):
    Brain = qbrain.Brain

    def save(self, given):
        self.brain.save(self.saves / given["file"])

    def load(self, given):
        self.brain = qbrain.Brain.load(self.loads / given["file"])

    def configure(self, given):
        self.brain.configure(**given)

    def spawn(self, given):
        resume = bool(given["resume"])
        self.solo = [self.brain.agent(resume=resume) for _ in range(given["solo"])]
        self.members = self.brain.agents(int(given["crowd"]), resume=resume)

    def crowd(self, given):
        actions = self.members.step(
            observations(given)[:],
            given["rewards"],
            given.get("masks"),
            terminated=given["endings"] & 1,
            truncated=given["endings"] & 2,
            actions=imposed(given),
        )
        return chosen(given, actions)

    def crowd_reward(self, given):
        self.members.reward(given["rewards"])

    def match(self, given):
        qbrain.end_match(self.solo, given["rewards"])

    def learn(self, given):
        self.brain.learn(int(given["updates"]))

    def map(self, given):
        self.model = qbrain.Model.from_map(given["text"])

    def solve(self, given):
        self.solution = qbrain.solve(self.model, given["gamma"], method=METHODS[given["method"]])
        return [self.solution.values, self.solution.policy]

    def evaluate(self, given):
        return [qbrain.evaluate_policy(self.model, gamma=given["gamma"])]

    def seed(self, given):
        self.brain.start_from(self.solution)

    def simulate(self, given):
        return list(self.brain.simulate(self.model, episodes=given["episodes"]))
