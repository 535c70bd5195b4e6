"""Reinforcement learning that runs inside a shipped game. docs/python.md is the guide."""

from qbrain._library import VERSION as __version__  # noqa: N811
from qbrain._library import allocated_bytes, hash_key
from qbrain.agents import Agent, Crowd, end_match
from qbrain.brain import Brain, Episodes, Stats
from qbrain.errors import (
    ArgumentError,
    DivergedError,
    Error,
    FileError,
    FormatError,
    HandleError,
    LimitError,
    OutOfMemoryError,
    StateError,
    VersionError,
)
from qbrain.model import Model
from qbrain.planning import Solution, evaluate_policy, solve
from qbrain.schedules import RUNNING_MEAN, Schedule, exponential, harmonic, linear
from qbrain.settings import ALGORITHMS, Bins
from qbrain.training import brain_for, evaluate, policy_for, train, train_players

__all__ = [
    "ALGORITHMS",
    "RUNNING_MEAN",
    "Agent",
    "ArgumentError",
    "Bins",
    "Brain",
    "Crowd",
    "DivergedError",
    "Episodes",
    "Error",
    "FileError",
    "FormatError",
    "HandleError",
    "LimitError",
    "Model",
    "OutOfMemoryError",
    "Schedule",
    "Solution",
    "StateError",
    "Stats",
    "VersionError",
    "__version__",
    "allocated_bytes",
    "brain_for",
    "end_match",
    "evaluate",
    "evaluate_policy",
    "exponential",
    "harmonic",
    "hash_key",
    "linear",
    "policy_for",
    "solve",
    "train",
    "train_players",
]
