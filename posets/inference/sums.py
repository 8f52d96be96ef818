"""The mass at or above some points, without looking at all pairs."""

import numpy as np

from posets.kernels import Flags, Indices, Ints, kernel
from posets.space import Space

_LEAF = 8  # points


def related_mass(space: Space, masses: Ints, wanted: Flags, upward: bool) -> Ints:
    """For each wanted point, the mass at or above it, or at or below it."""
    if len(space.axes) == 1 and (graph := space.axes[0].graph) is not None:
        return (graph if upward else graph.dual).up_sums(masses[:, np.newaxis])[:, 0]
    # Neighbours in Z-order fill small boxes, which mostly lie wholly inside an orthant or outside it.
    numbers, ranks = space.cloud.numbers, space.cloud.ranks * (1 if upward else -1)
    held, asked = np.flatnonzero(masses[numbers]), np.flatnonzero(wanted[numbers])
    places = np.arange(_LEAF << (-(-len(held) // _LEAF) - 1).bit_length())
    padded = held[np.minimum(places, len(held) - 1)]
    points, weights = ranks[padded], masses[numbers[padded]] * (places < len(held))
    lows, highs = _tree(points, np.minimum), _tree(points, np.maximum)
    found, sums = np.zeros(len(asked), np.int64), np.zeros_like(masses)
    _search(ranks[asked], points, weights, lows, highs, _tree(weights, np.add), found)
    sums[numbers[asked]] = found
    return sums


def _tree(values: np.ndarray, merge: np.ufunc) -> np.ndarray:
    """Node k has the children 2k and 2k + 1."""
    levels = [merge.reduce(values.reshape(-1, _LEAF, *values.shape[1:]), axis=1)]
    while len(levels[-1]) > 1:
        levels.append(merge(levels[-1][::2], levels[-1][1::2]))
    return np.concatenate([levels[-1], *levels[::-1]])


@kernel
def _search(
    corners: Indices, points: Indices, weights: Ints, lows: Indices, highs: Indices, totals: Ints, found: Ints
) -> None:
    leaves = len(lows) // 2
    for k in range(len(corners)):
        corner, node, total = corners[k], 1, 0
        while node:
            low, high, is_inside, may_reach = lows[node], highs[node], True, True
            for axis in range(len(corner)):
                is_inside &= low[axis] >= corner[axis]
                may_reach &= high[axis] >= corner[axis]
            total += totals[node] * is_inside
            if may_reach and not is_inside:
                if node < leaves:
                    node *= 2
                    continue
                for other in range(_LEAF * (node - leaves), _LEAF * (node - leaves + 1)):
                    point, is_above = points[other], True
                    for axis in range(len(corner)):
                        is_above &= point[axis] >= corner[axis]
                    total += weights[other] * is_above
            while node & 1:
                node >>= 1
            node += node > 0
        found[k] = total
