"""The three things that a brain can play, behind one interface: a Gymnasium environment, a
PettingZoo turn-based game, and a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium import spaces

from qbrain.brain import Brain
from qbrain.errors import ArgumentError
from qbrain.model import Model
from qbrain.play.spaces import (
    Codec,
    Space,
    action_codec,
    default_algorithm,
    lacks_bounds,
    observation_codec,
)
from qbrain.settings import NETWORKS

# Without a limit, a policy that walks into a wall would never finish its episode.
DEFAULT_EPISODE_LIMIT = 10_000


@dataclass
class Report:
    """What has happened since the last report. With turns, returns are the first player's."""

    steps: int = 0
    returns: list[float] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Budget:
    steps: int = 2**62
    episodes: int = 2**62
    episode_limit: int | None = None


class Arena(ABC):
    algorithm: str
    """The one that the arena translates for: as given, or as its spaces call for."""

    @abstractmethod
    def shape(self) -> dict[str, Any]:
        """The settings for a brain's observations and actions."""

    @abstractmethod
    def play(self, brain: Brain, budget: Budget, seed: int) -> Iterator[Report]:
        """Plays until the budget is spent, reporting every few milliseconds."""

    def sample_observations(self, seed: int) -> Sequence[Any]:
        """What random play sees."""
        raise ArgumentError("the observation space has no bounds: give low and high")

    def fill_missing_bounds(self, settings: dict[str, Any], seed: int) -> None:
        missing = lacks_bounds(settings)
        if missing.any():
            seen = np.array(self.sample_observations(seed))
            # Skilled play goes further than random play does.
            margin = np.maximum(np.ptp(seen, axis=0) / 8, 1e-3)
            settings["low"] = np.where(missing, seen.min(axis=0) - margin, settings["low"])
            settings["high"] = np.where(missing, seen.max(axis=0) + margin, settings["high"])

    def check_fits(self, brain: Brain) -> None:
        wanted, actual = _outline(self.shape()), _outline(brain.settings)
        any_keys = actual[0] == "keys" and wanted[0].endswith("states")
        if wanted[1] != actual[1] or (wanted[0] != actual[0] and not any_keys):
            raise ArgumentError(
                f"the brain is for {actual[0]} and actions {actual[1]}, "
                f"but the environment has {wanted[0]} and actions {wanted[1]}"
            )


def _outline(settings: Mapping[str, Any]) -> tuple[str, str]:
    if "states" in settings:
        observation = f"{settings['states']} states"
    else:
        seen = ["an image"] * ("image" in settings)
        seen += [f"{settings['vector']} floats"] if "vector" in settings else []
        observation = " with ".join(seen) or "keys"
    branches = settings["actions"] if np.ndim(settings["actions"]) else [settings["actions"]]
    return observation, " x ".join(
        str(one) if isinstance(one, int) else "continuous" for one in branches
    )


class Seat:
    """How one player's observations and actions translate."""

    def __init__(
        self,
        observation_space: Space,
        action_space: Space,
        algorithm: str | None,
        players: int = 1,
        number: int = 0,
    ) -> None:
        self._wrapped = isinstance(observation_space, spaces.Dict) and set(
            observation_space.keys()
        ) == {"observation", "action_mask"}
        if isinstance(observation_space, spaces.Dict) and self._wrapped:
            observation_space = observation_space["observation"]
        self.algorithm = algorithm or default_algorithm(observation_space, action_space)
        self._number = number if players > 1 else None
        self._observations: Codec = observation_codec(observation_space, self.algorithm, players)
        actions = action_codec(action_space, self.algorithm)
        self.settings = self._observations.settings | actions.settings
        self.to_env = actions.convert

    def observe(self, observation: Any, info: Mapping[str, Any]) -> tuple[Any, Any]:
        """The brain's observation and mask."""
        mask = info.get("action_mask")
        if self._wrapped:
            observation, mask = observation["observation"], observation["action_mask"]
        if self._number is not None:
            observation = self._number, observation
        if isinstance(mask, tuple):
            mask = np.hstack(mask)
        return self._observations.convert(observation), mask

    def truncate(
        self, agent: Any, reward: float, observation: Any, info: Mapping[str, Any]
    ) -> None:
        last, mask = self.observe(observation, info)
        # Games often allow nothing once time is up, but the state is still worth its best action.
        agent.end(reward, last, truncated=True, mask=mask if np.any(mask) else None)


class GymnasiumArena(Arena):
    def __init__(self, env: Any, algorithm: str | None) -> None:
        if hasattr(env, "num_envs"):
            raise ArgumentError(
                "this takes one environment; step a vector environment with brain.agents(n)"
            )
        self._env = env
        self.seat = Seat(env.observation_space, env.action_space, algorithm)
        self.algorithm = self.seat.algorithm

    def shape(self) -> dict[str, Any]:
        return dict(self.seat.settings)

    def sample_observations(self, seed: int) -> Sequence[Any]:
        env = self._env
        env.action_space.seed(seed)
        seen = [self.seat.observe(*env.reset(seed=seed))]
        for _ in range(5000):
            mask = seen[-1][1]
            discrete = mask is not None and isinstance(env.action_space, spaces.Discrete)
            action = env.action_space.sample(np.asarray(mask, np.int8) if discrete else None)
            observation, _, terminated, truncated, info = env.step(action)
            seen.append(self.seat.observe(observation, info))
            if terminated or truncated:
                seen.append(self.seat.observe(*env.reset()))
        return [np.array(observation) for observation, _ in seen]

    def play(self, brain: Brain, budget: Budget, seed: int) -> Iterator[Report]:
        env, seat = self._env, self.seat
        own_limit = env.spec.max_episode_steps if getattr(env, "spec", None) else None
        limit = budget.episode_limit or own_limit or DEFAULT_EPISODE_LIMIT
        steps = episodes = 0
        steps_per_report = 50 if self.algorithm in NETWORKS else 1000
        report = Report()
        with brain.agent() as agent:
            while steps < budget.steps and episodes < budget.episodes:
                observation, info = env.reset(seed=None if steps else seed)
                reward = total = 0.0
                length = 0
                terminated = truncated = False
                while not (terminated or truncated or length == limit or steps == budget.steps):
                    state, mask = seat.observe(observation, info)
                    action = seat.to_env(agent.step(state, reward, mask))
                    observation, earned, terminated, truncated, info = env.step(action)
                    reward = float(earned)
                    total += reward
                    length += 1
                    steps += 1
                    report.steps += 1
                    if report.steps == steps_per_report:
                        yield report
                        report = Report()
                if terminated:
                    agent.end(reward)
                else:
                    seat.truncate(agent, reward, observation, info)
                episodes += 1
                # The budget may have cut the last episode short, which says nothing of skill.
                if terminated or truncated or length == limit:
                    report.returns.append(total)
                    report.lengths.append(length)
        yield report


class TurnArena(Arena):
    """One brain for all players, which then also observes whose turn it is, or one for each."""

    def __init__(self, env: Any, algorithm: str | None, shared: bool = True) -> None:
        self._env = env
        names = env.possible_agents
        self.seats = {
            name: Seat(
                env.observation_space(name),
                env.action_space(name),
                algorithm,
                len(names) if shared else 1,
                number,
            )
            for number, name in enumerate(names)
        }
        self.algorithm = self.seats[names[0]].algorithm
        if shared and len({_outline(seat.settings) for seat in self.seats.values()}) > 1:
            raise ArgumentError(
                "the players see or act differently, so they cannot share a brain: "
                "use train_players"
            )

    def shape(self) -> dict[str, Any]:
        return dict(next(iter(self.seats.values())).settings)

    def play(self, brain: Brain, budget: Budget, seed: int) -> Iterator[Report]:
        return self.play_each(dict.fromkeys(self.seats, brain), budget, seed)

    def play_each(self, brains: Mapping[str, Brain], budget: Budget, seed: int) -> Iterator[Report]:
        env = self._env
        limit = budget.episode_limit or DEFAULT_EPISODE_LIMIT
        agents = {name: brain.agent() for name, brain in brains.items()}
        steps = episodes = 0
        try:
            while steps < budget.steps and episodes < budget.episodes:
                env.reset(seed=None if episodes else seed)
                report = Report()
                total = 0.0
                # A reward is all that came since the player's last move, an opponent's win too.
                for name in env.agent_iter():
                    observation, reward, terminated, truncated, info = env.last()
                    total += float(reward) if name == env.possible_agents[0] else 0
                    seat, agent, action = self.seats[name], agents[name], None
                    if terminated:
                        agent.end(float(reward))
                    elif truncated:
                        seat.truncate(agent, float(reward), observation, info)
                    elif report.steps == min(limit, budget.steps - steps):
                        break
                    else:
                        state, mask = seat.observe(observation, info)
                        action = seat.to_env(agent.step(state, float(reward), mask))
                        report.steps += 1
                    env.step(action)
                for agent in agents.values():
                    agent.reset()
                steps += report.steps
                episodes += 1
                if not env.agents or report.steps == limit:
                    report.returns.append(total)
                    report.lengths.append(report.steps)
                yield report
        finally:
            for agent in agents.values():
                agent.close()


class ModelArena(Arena):
    """Chance comes from the brain's own generator, so the seed is not used."""

    def __init__(self, model: Model, algorithm: str | None) -> None:
        if algorithm in NETWORKS:
            raise ArgumentError(f"a model is for tables, not for {algorithm}")
        self.algorithm = algorithm or "q_learning"
        self._model = model

    def shape(self) -> dict[str, Any]:
        return {"states": self._model.states, "actions": self._model.actions}

    def play(self, brain: Brain, budget: Budget, seed: int) -> Iterator[Report]:
        steps = episodes = 0
        while steps < budget.steps and episodes < budget.episodes:
            # Whole episodes at a time, about a million steps of them.
            wanted = max(
                1,
                min(
                    1_000_000 * episodes // max(steps, 1), 2 * episodes, budget.episodes - episodes
                ),
            )
            played = brain.simulate(
                self._model,
                steps=min(budget.steps - steps, 2**62 - 1),
                episodes=wanted,
                episode_limit=budget.episode_limit,
            )
            report = Report(
                int(played.lengths.sum()), played.returns.tolist(), played.lengths.tolist()
            )
            steps += report.steps
            episodes += len(report.returns)
            if steps == budget.steps:
                del report.returns[-1], report.lengths[-1]
            yield report


def arena_for(env: Any, algorithm: str | None) -> Arena:
    if isinstance(env, Model):
        return ModelArena(env, algorithm)
    if hasattr(env, "agent_iter"):
        return TurnArena(env, algorithm)
    if hasattr(env, "possible_agents") or not hasattr(env, "observation_space"):
        raise ArgumentError(
            f"{env!r:.80} is not a Gymnasium environment, a PettingZoo turn-based game or a Model"
        )
    return GymnasiumArena(env, algorithm)
