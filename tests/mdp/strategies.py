"""Random and well-known chains and decision processes."""

from fractions import Fraction as F

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csr_array

from tests.mdp.oracles import fractions

PLAIN = st.sampled_from([0, 0, 0, 1, 1, 2, 5])
POSITIVE = st.integers(1, 9)
STIFF = st.sampled_from([0, 0, 1, 2, F(1, 10**8), F(1, 10**17), F(1, 10**40)])

# Three states and two actions: transitions, rewards, target and learned policy.
WORKED = (
    fractions([[[2, 2, 0], [1, 2, 1], [0, 2, 2]], [[0, 1, 3], [3, 0, 1], [2, 1, 1]]]) / 4,
    fractions([[1, 0], [0, "1/2"], [2, 1]]),
    fractions([["3/4", "1/4"], ["1/3", "2/3"], ["4/5", "1/5"]]),
    fractions([["2/3", "1/3"], ["1/2", "1/2"], ["3/5", "2/5"]]),
)


@st.composite
def laws(draw, *shape, weights=PLAIN):
    """An array of Fractions whose last axis sums to 1."""
    count = int(np.prod(shape))
    rows = fractions(draw(st.lists(weights, min_size=count, max_size=count))).reshape(-1, shape[-1])
    for place, row in enumerate(rows):
        row[place % len(row)] += int(not sum(row))
    return (rows / rows.sum(axis=1, keepdims=True)).reshape(shape)


def chains(weights=PLAIN, max_size=6):
    return st.integers(1, max_size).flatmap(lambda size: laws(size, size, weights=weights))


@st.composite
def processes(draw, weights=PLAIN, max_size=4):
    size, actions = draw(st.integers(1, max_size)), draw(st.integers(2, 3 if max_size > 4 else 2))
    rewards = draw(st.lists(st.integers(-3, 5), min_size=size * actions, max_size=size * actions))
    return draw(laws(actions, size, size, weights=weights)), fractions(rewards).reshape(size, actions)


def with_diagonal(rates):
    size = rates.shape[0]
    return rates + csr_array((1 - rates.sum(axis=1), (np.arange(size), np.arange(size))))


def landscape(heights):
    """A walk on a grid whose stationary law is exactly proportional to 2^-height, and that law."""
    numbers, heights = np.arange(heights.size).reshape(heights.shape), heights.ravel()
    lines = [np.moveaxis(numbers, axis, 0) for axis in range(numbers.ndim)]
    near, far = (np.concatenate([line[part].ravel() for line in lines]) for part in (np.s_[:-1], np.s_[1:]))
    sources, targets = np.append(near, far), np.append(far, near)
    rates = np.ldexp(1 / 8, -np.maximum(heights[targets] - heights[sources], 0))
    law = np.ldexp(1.0, heights.min() - heights)
    return with_diagonal(csr_array((rates, (sources, targets)))), law / law.sum()


def double_well(shape, barrier):
    """Two valleys along the last axis, with a ridge of 2^-barrier between them."""
    across = np.linspace(-1.2, 1.3, shape[-1])
    return landscape(np.broadcast_to((barrier * (across**2 - 1) ** 2).astype(int), shape))


def expander(size, seed=0, degree=5):
    """A mix of random permutations, with each state slowed by a power of 2; and its exact law."""
    rng = np.random.default_rng(seed)
    targets = np.concatenate([np.roll(np.arange(size), 1), *(rng.permutation(size) for _ in range(degree - 1))])
    sources, slowness = np.tile(np.arange(size), degree), rng.integers(0, 4, size)
    rates = np.repeat(rng.dirichlet(np.full(degree, 5.0)), size) * np.ldexp(1.0, -slowness)[sources]
    moves = sources != targets
    law = np.ldexp(1.0, slowness)
    return with_diagonal(csr_array((rates[moves] * 0.999, (sources[moves], targets[moves])))), law / law.sum()


def queue(size, arrivals=0.3, services=(0.1, 0.35, 0.6), prices=(0, 4, 12), holding=1.0):
    """Faster service costs more, and so does each waiting customer."""
    lower = np.arange(size - 1)
    places = np.append(lower, lower + 1), np.append(lower + 1, lower)
    transitions = [with_diagonal(csr_array((np.repeat([arrivals, rate], size - 1), places))) for rate in services]
    return transitions, -holding * np.arange(size)[:, np.newaxis] - np.array(prices)


def relative_error(law, truth):
    counts = truth > 1e-300
    assert (law[~counts] < 1e-299).all()
    return np.abs(law[counts] / truth[counts] - 1).max()
