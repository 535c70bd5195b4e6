"""A second implementation of every tabular rule, in plain Python, that reads like the textbook.

It shares no code with the library, and takes the same arguments as `qbrain.Brain`. Schedules and
bins are read by their attributes. Tests require the two to agree bit for bit.
"""

from oracle.brain import Agent, Brain

__all__ = ["Agent", "Brain"]
