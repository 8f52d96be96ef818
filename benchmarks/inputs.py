"""Seeded inputs, shared by the benchmarks and the tests against the same peers."""

from typing import NamedTuple

import numpy as np

from posets import Poset

Counts = tuple[np.ndarray, np.ndarray]


class Case(NamedTuple):
    poset: Poset
    lower: np.ndarray  # the arcs, for the peer
    upper: np.ndarray
    places: np.ndarray  # of the elements in the unit cube, for smooth masses


def grid(*shape: int) -> Case:
    nodes = np.arange(np.prod(shape)).reshape(shape)
    layers = [np.moveaxis(nodes, axis, 0) for axis in range(len(shape))]
    lower = np.concatenate([layer[:-1].ravel() for layer in layers])
    upper = np.concatenate([layer[1:].ravel() for layer in layers])
    by_tail = np.lexsort((upper, lower))
    places = np.indices(shape).reshape(len(shape), -1).T / (np.array(shape) - 1)
    return Case(
        Poset.product(*(Poset.chain(range(n)) for n in shape)), lower[by_tail], upper[by_tail], places
    )


def random_dag(size: int, arcs_per_element: int = 5) -> Case:
    return _dag(size, np.sort(np.random.default_rng(1).integers(0, size, (arcs_per_element * size, 2))))


def deep_tree(size: int) -> Case:
    nodes = np.arange(size)
    parents = np.maximum(nodes - np.random.default_rng(1).integers(1, 30, size), 0)
    return _dag(size, np.column_stack([parents, nodes]))


def linked_chains(size: int) -> Case:
    """Ten chains, with a link between two of them from about one element in a hundred."""
    nodes, linked = np.arange(size), np.arange(0, size, 97)
    across = linked + np.random.default_rng(1).integers(1, 10, len(linked))
    return _dag(size, np.column_stack([np.append(nodes, linked), np.append(nodes + 10, across)]))


def band(size: int) -> Case:
    """Three arcs from each element, to any of the next thousand."""
    lower = np.tile(np.arange(size), 3)
    return _dag(
        size, np.column_stack([lower, lower + np.random.default_rng(1).integers(1, 1000, len(lower))])
    )


def _dag(size: int, pairs: np.ndarray) -> Case:
    pairs = np.unique(pairs[(pairs[:, 0] < pairs[:, 1]) & (pairs[:, 1] < size)], axis=0)
    poset = Poset.from_relations(pairs.tolist(), range(size))
    return Case(poset, pairs[:, 0], pairs[:, 1], np.linspace(0, 1, size)[:, np.newaxis])


def _random(case: Case) -> Counts:
    p, q = np.random.default_rng(2).integers(0, 1000, (2, len(case.poset)))
    return p, q


def gaussian(case: Case, centre: float | np.ndarray, widening: float = 1) -> np.ndarray:
    spread = widening * (0.2 if case.places.shape[1] < 5 else 0.5)
    density = np.exp(-((case.places - centre) ** 2).sum(axis=1) / (2 * spread**2))
    return np.round(1e9 * density / density.sum()).astype(np.int64)


def _barely_dominating(case: Case) -> Counts:
    """Three times, about a tenth of each element's count moves up one of its arcs."""
    rng = np.random.default_rng(3)
    q = rng.integers(0, 1000, len(case.poset))
    p = q.copy()
    for _ in range(3):
        arcs = rng.permutation(len(case.lower))
        arcs = arcs[np.unique(case.lower[arcs], return_index=True)[1]]
        moved = rng.binomial(p[case.lower[arcs]], 0.1)
        p[case.lower[arcs]] -= moved
        np.add.at(p, case.upper[arcs], moved)
    return p, q


MASSES = {
    "random": _random,
    "smooth, shifted": lambda case: (gaussian(case, 0.55), gaussian(case, 0.45)),
    "smooth, crossing": lambda case: (gaussian(case, 0.52), gaussian(case, 0.48, 1.3)),
    "barely dominating": _barely_dominating,
}


def sideways(case: Case) -> Counts:
    """Ahead on the second axis and behind on the others, so that much mass is stranded on its way."""
    return gaussian(case, np.resize([0.45, 0.55], case.places.shape[1])), gaussian(case, 0.48)


def end_to_end(case: Case) -> Counts:
    height = case.places.mean(axis=1)
    return (height > 0.9).astype(int), (height < 0.1).astype(int)


def clouds(first: int, second: int, columns: int, shift: float) -> Counts:
    rng = np.random.default_rng(4)
    return rng.normal(shift, size=(first, columns)), rng.normal(size=(second, columns))
