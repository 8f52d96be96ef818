"""Random and well-known inputs."""

import itertools
import json

from hypothesis import strategies as st

from podom.checker import check
from posets import Poset
from tests.oracles import Order

DIAMOND = Poset.from_relations([("A", "B"), ("A", "C"), ("B", "D"), ("C", "D")])
# Streptomycin in Tuberculosis Trials Committee (BMJ, 1948): six levels, from death up.
STREPTOMYCIN, CONTROL = [4, 6, 5, 2, 10, 28], [14, 6, 12, 3, 13, 4]


def grid(*sizes):
    return Poset.product(*(Poset.chain(range(size)) for size in sizes))


def poset_of(order):
    return Poset.from_relations(order.edges, order.elements)


def checked(result):
    """The claims that the checker finds proved, after a trip through JSON."""
    return check(json.loads(json.dumps(result.certificate())))


@st.composite
def orders(draw, min_size=1, max_size=8):
    size = draw(st.integers(min_size, max_size))
    pairs = list(itertools.combinations(draw(st.permutations(range(size))), 2))
    return Order(size, draw(st.lists(st.sampled_from(pairs), max_size=2 * size)) if pairs else [])


def counts(size, largest=5):
    return st.lists(st.integers(0, largest), min_size=size, max_size=size).map(
        lambda values: values if any(values) else [1, *values[1:]]
    )


def any_masses(size):
    """Counts small and huge, fractions, and floats of wildly different sizes."""
    kinds = [st.fractions(0, 1, max_denominator=10**12), st.floats(0, 1e9), st.integers(0, 2**200)]
    mixed = [st.lists(kind, min_size=size, max_size=size).filter(any) for kind in kinds]
    return st.one_of(counts(size), counts(size, 2**33), counts(size, 2**64), *mixed)


@st.composite
def improved(draw, order, masses):
    """The counts after some of them have moved upward."""
    masses = list(masses)
    for lower, upper in draw(st.lists(st.sampled_from(sorted(order.pairs)), max_size=6)):
        moved = draw(st.integers(0, masses[lower]))
        masses[lower] -= moved
        masses[upper] += moved
    return masses


@st.composite
def contests(draw, max_size=8):
    """An order and two counts on it, of which the first often dominates."""
    order = draw(orders(max_size=max_size))
    q = draw(counts(len(order.elements)))
    return order, draw(counts(len(q)) | improved(order, q)), q


@st.composite
def clouds(draw):
    values = draw(st.sampled_from([st.integers(0, 2), st.integers(0, 9)]))
    points = st.lists(st.tuples(*[values] * draw(st.integers(1, 4))), min_size=1, max_size=5)
    return draw(points), draw(points)
