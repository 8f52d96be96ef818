"""What every solver returns, checked before anyone sees it."""

from typing import NamedTuple

import numpy as np

from posets.flow import wide
from posets.kernels import Flags, Indices, Ints


class Flow(NamedTuple):
    """`amounts[k]`, a wide integer, moves from node `lower[k]` up to node `upper[k]`."""

    lower: Indices
    upper: Indices
    amounts: Ints

    def first(self, steps: int) -> "Flow":
        """A copy, which frees the rest."""
        return Flow(self.lower[:steps].copy(), self.upper[:steps].copy(), self.amounts[:steps].copy())


class Cut(NamedTuple):
    """The smallest increasing set of greatest weight, and the flow that shows no set weighs more."""

    weight: int
    inside: Flags
    flow: Flow


def verified(weights: Ints, inside: Flags, flow: Flow) -> Cut:
    """Check exactly that the weight which the flow leaves stranded is the weight of the set."""
    left = weights.copy()
    for digit in range(left.shape[1]):
        column, amounts = left[:, digit], flow.amounts[:, digit]
        np.subtract.at(column, flow.lower, amounts)
        np.add.at(column, flow.upper, amounts)
    upward, left = not np.count_nonzero(flow.amounts[:, -1] < 0), wide.carried(left)
    weight = wide.total(weights, inside)
    if not upward or wide.total(left, left[:, -1] >= 0) != weight:
        raise RuntimeError("podom's solver could not prove its answer; please report this input")
    return Cut(weight, inside, flow)


def renumbered(cut: Cut, nodes: Indices) -> Cut:
    """The same cut, where node `k` was standing for `nodes[k]`."""
    inside = np.zeros(len(nodes), bool)
    inside[nodes] = cut.inside
    return Cut(cut.weight, inside, Flow(nodes[cut.flow.lower], nodes[cut.flow.upper], cut.flow.amounts))
