"""What replay and Dyna learn again from."""

from dataclasses import dataclass

from oracle.arithmetic import Single


class Replay:
    def __init__(self, capacity):
        self.capacity = capacity
        self.slots = {}
        self.seen = 0

    def remember(self, *transition):
        self.slots[self.seen % self.capacity] = transition
        self.seen += 1

    def sample(self, draw):
        return self.slots[draw.high_below(len(self.slots))]


@dataclass
class Outcome:
    following: object
    count: int = 0
    reward: float = 0.0


class LearntModel:
    MOST_OUTCOMES = 32
    MOST_TOTAL = 1024

    def __init__(self):
        self.outcomes = {}

    def remember(self, features, action, reward, following):
        outcomes = self.outcomes.setdefault((features, action), [])
        if sum(one.count for one in outcomes) >= self.MOST_TOTAL:
            for one in outcomes:
                one.count //= 2
        if all(one.following != following for one in outcomes):
            if len(outcomes) < self.MOST_OUTCOMES:
                outcomes.append(Outcome(following))
            else:
                counts = [one.count for one in outcomes]
                outcomes[counts.index(min(counts))] = Outcome(following)
        outcome = next(one for one in outcomes if one.following == following)
        outcome.count += 1
        mean = Single(outcome.reward)
        outcome.reward = mean + (reward - mean) / outcome.count

    def sample(self, draw):
        (features, action), outcomes = list(self.outcomes.items())[
            draw.high_below(len(self.outcomes))
        ]
        tickets = [one for one in outcomes for _ in range(one.count)]
        outcome = tickets[draw.low_below(len(tickets))]
        return features, action, outcome.reward, outcome.following
