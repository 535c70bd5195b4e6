"""Single precision, random numbers, exp and log, exactly as docs/algorithms.md defines them."""

import math
import struct

LN2 = 0.6931471805599453
WORD = 2**64


class Single(float):
    """A float32. One double operation on two of them, rounded, is the exact float32 result."""

    def __new__(cls, number=0.0):
        return super().__new__(cls, struct.unpack("f", struct.pack("f", number))[0])

    def __add__(self, other):
        return Single(float(self) + float(other))

    def __sub__(self, other):
        return Single(float(self) - float(other))

    def __mul__(self, other):
        return Single(float(self) * float(other))

    def __truediv__(self, other):
        return Single(float(self) / float(other))


def add_in_order(numbers, zero):
    """The built-in sum compensates for rounding."""
    for number in numbers:
        zero = zero + number
    return zero


def splitmix(seed):
    bits = (seed + 0x9E3779B97F4A7C15) % WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD
    return bits ^ bits >> 31


class Draw:
    def __init__(self, bits):
        self.high, self.low = divmod(bits, 2**32)
        self.fraction = (bits >> 11) / 2**53

    def high_below(self, count):
        return self.high * count >> 32

    def low_below(self, count):
        return self.low * count >> 32


class Wyrand:
    def __init__(self, seed):
        self.state = splitmix(seed)

    def draw(self):
        self.state = (self.state + 0xA0761D6478BD642F) % WORD
        high, low = divmod(self.state * (self.state ^ 0xE7037ED1A0B428DB), WORD)
        return Draw(high ^ low)


def exp(x):
    x = max(x, -700.0)
    doublings = round(x * (1 / LN2))
    rest = x - doublings * LN2
    total = 0.0
    for power in range(11, -1, -1):
        total = total * rest + 1 / math.factorial(power)
    return math.ldexp(total, doublings)


def log(x):
    half, exponent = math.frexp(x)
    ratio = (2 * half - 1) / (2 * half + 1)
    total = 0.0
    for odd in range(35, 0, -2):
        total = total * (ratio * ratio) + 1 / odd
    return 2 * ratio * total + (exponent - 1) * LN2


def scheduled(schedule, **clocks):
    """A schedule's value, given the counts of steps, episodes and visits."""
    if isinstance(schedule, int | float):
        return float(schedule)
    start, end, duration = schedule.start, schedule.end, schedule.duration
    time = clocks[schedule.clock]
    if schedule.shape == "harmonic":
        return max(end, start * duration / (duration + time))
    if time >= duration:
        return end
    if schedule.shape == "linear":
        return start + (end - start) * (time / duration)
    return start * exp(log(end / start) * (time / duration))
