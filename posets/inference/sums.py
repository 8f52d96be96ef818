"""The mass at or above each point, without looking at all pairs."""

import numpy as np

from posets.kernels import Indices, Ints, kernel
from posets.space import Space

_LEAF = 8  # points


def related_sums(space: Space, masses: Ints, upward: bool) -> Ints:
    """For `masses` [point, group]: their sums at or above, or at or below, each point."""
    if len(space.axes) == 1 and (graph := space.axes[0].graph) is not None:
        return (graph if upward else graph.dual).up_sums(masses)
    # Neighbours in Z-order fill small boxes, which mostly lie wholly inside an orthant or outside it.
    numbers, ranks = space.cloud.numbers, space.cloud.ranks * (1 if upward else -1)
    leaves = 1 << (-(-len(ranks) // _LEAF) - 1).bit_length()
    padding = (0, leaves * _LEAF - len(ranks)), (0, 0)
    points, weights = np.pad(ranks, padding, "edge"), np.pad(masses[numbers], padding)
    lows, highs = _tree(points, np.minimum), _tree(points, np.maximum)
    found, sums = np.zeros_like(masses), np.empty_like(masses)
    _search(points, weights, lows, highs, _tree(weights, np.add), found)
    sums[numbers] = found
    return sums


def _tree(values: np.ndarray, merge: np.ufunc) -> np.ndarray:
    """Node k has the children 2k and 2k + 1."""
    levels = [merge.reduce(values.reshape(-1, _LEAF, values.shape[1]), axis=1)]
    while len(levels[-1]) > 1:
        levels.append(merge(levels[-1][::2], levels[-1][1::2]))
    return np.concatenate([levels[-1], *levels[::-1]])


@kernel
def _search(points: Indices, weights: Ints, lows: Indices, highs: Indices, totals: Ints, found: Ints) -> None:
    leaves = len(lows) // 2
    for point in range(len(found)):
        node = 1
        while node:
            is_inside, may_reach = True, True
            for axis in range(points.shape[1]):
                is_inside &= lows[node, axis] >= points[point, axis]
                may_reach &= highs[node, axis] >= points[point, axis]
            if may_reach and not is_inside and node < leaves:
                node *= 2
                continue
            for group in range(found.shape[1]):
                found[point, group] += totals[node, group] * is_inside
            for other in range(
                _LEAF * (node - leaves), _LEAF * (node - leaves + (may_reach and not is_inside))
            ):
                is_above = True
                for axis in range(points.shape[1]):
                    is_above &= points[other, axis] >= points[point, axis]
                for group in range(found.shape[1]):
                    found[point, group] += weights[other, group] * is_above
            while node & 1:
                node >>= 1
            node += node > 0
