"""Transitive closure and reduction, with Python integers as bitsets.

A closure takes n**2 / 8 bytes, so it is built only on request, and in blocks where it can be.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from posets.graph import Graph
from posets.kernels import Indices, Ints

MAX_CLOSURE = 1 << 16  # elements whose whole relation may be held at once
BLOCK_BITS = 1 << 32


def check_size(size: int, job: str, advice: str = "") -> None:
    if size > MAX_CLOSURE:
        raise ValueError(f"{job} handles up to {MAX_CLOSURE:,} elements, not {size:,}{advice}")


def reach(graph: Graph, targets: Sequence[int]) -> list[int]:
    """For each node, a bitset of the targets at or above it; bit k stands for `targets[k]`."""
    above = _singletons(graph.size, targets)
    backward = np.argsort(-graph.position[graph.lower], kind="stable")
    for lower, upper in zip(graph.lower[backward].tolist(), graph.upper[backward].tolist(), strict=True):
        above[lower] |= above[upper]
    return above


def reduction(graph: Graph) -> Graph:
    """The graph without the arcs that other arcs imply: its Hasse diagram."""
    # Numbered from the best down, the nearest node above another is its last head.
    best_first, place = graph.order[::-1], graph.size - 1 - graph.position
    ranked = Graph(graph.size, place[graph.lower], place[graph.upper])
    depths = graph.depths[best_first]
    doubtful = np.unique(ranked.upper[depths[ranked.lower] - depths[ranked.upper] > 1])
    implied = np.zeros(len(ranked.upper), bool)
    for targets in _blocks(doubtful, graph.size):
        implied[list(_implied_arcs(ranked, targets))] = True
    return Graph(graph.size, best_first[ranked.lower[~implied]], best_first[ranked.upper[~implied]])


def _implied_arcs(ranked: Graph, targets: list[int]) -> Iterator[int]:
    own, heads = _singletons(ranked.size, targets), ranked.upper.tolist()
    above: list[int] = []
    for node, (start, end) in enumerate(pairwise(ranked.up.start.tolist())):
        reached = own[node]
        for arc in range(end - 1, start - 1, -1):
            if reached & own[heads[arc]]:
                yield arc
            else:
                reached |= above[heads[arc]]
        above.append(reached)


def induced(graph: Graph, nodes: Ints) -> Graph:
    """The order among `nodes`, which are renumbered from 0."""
    kept = np.zeros(graph.size, bool)
    kept[nodes] = True
    if np.array_equal(graph.up_closure(nodes) & graph.dual.up_closure(nodes), kept):
        # Nothing is left out between two kept nodes, so the arcs among them say it all.
        number = np.zeros(graph.size, np.int32)
        number[nodes] = np.arange(len(nodes))
        arcs = kept[graph.lower] & kept[graph.upper]
        return Graph(len(nodes), number[graph.lower[arcs]], number[graph.upper[arcs]])
    best_first = np.argsort(-graph.position[nodes])
    if graph.is_chain:
        return Graph(len(nodes), best_first[1:], best_first[:-1])
    check_size(len(nodes), "restricting to scattered elements")
    ordered, above, offset = nodes[best_first], [0] * len(nodes), 0
    for targets in _blocks(ordered, graph.size):
        block = reach(graph, targets)
        above = [known | block[node] << offset for known, node in zip(above, ordered.tolist(), strict=True)]
        offset += len(targets)
    return _covers(above, best_first)


def of_points(ranks: Indices) -> Graph:
    """The coordinatewise order on distinct points."""
    best_first = np.lexsort(ranks.T)[::-1]
    above = [(2 << point) - 1 for point in range(len(ranks))]
    for column in ranks[best_first].T[:-1]:
        seen = 0
        for point in np.argsort(-column, kind="stable").tolist():
            seen |= 1 << point
            above[point] &= seen
    return _covers(above, best_first)


def _covers(above: list[int], nodes: Ints) -> Graph:
    """Reduce a closure in which entry k, and bit k, stand for `nodes[k]`, best first."""
    lower, upper = [], []
    for node, rest in enumerate(above):
        rest ^= 1 << node
        while rest:
            nearest = rest.bit_length() - 1
            lower.append(node)
            upper.append(nearest)
            rest ^= rest & above[nearest]
    return Graph(len(nodes), nodes[lower], nodes[upper])


def _singletons(size: int, targets: Sequence[int]) -> list[int]:
    sets = [0] * size
    for place, target in enumerate(targets):
        sets[target] = 1 << place
    return sets


def _blocks(targets: Ints | Indices, size: int) -> Iterator[list[int]]:
    step = BLOCK_BITS // max(size, 1)
    return (targets[first : first + step].tolist() for first in range(0, len(targets), step))
