"""Orders on a table's outcomes other than their product."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from posets.poset import Poset, poset_of
from posets.space import Axis, spanned_by
from posets.tables.columns import Encoded
from posets.tables.survey import MAX_DECLARED
from posets.text import label


def prioritised(encoded: Encoded) -> Encoded:
    """One outcome, in which each column decides only among those that are equal in all earlier ones."""
    axes, name = encoded.axes, " then ".join(str(axis.name) for axis in encoded.axes)
    is_listed = encoded.is_declared and math.prod(map(len, axes)) <= MAX_DECLARED
    if len(axes) == 1:
        return encoded
    if is_listed or any(axis.graph for axis in axes):
        poset = Poset.lexicographic(*map(poset_of, axes))
        axis, levels = Axis.of(_labels(poset.elements), poset._graph, name)
        rows = levels[np.ravel_multi_index(tuple(encoded.rows.T), tuple(map(len, axes)))]
    else:
        space, points = spanned_by(axes, encoded.rows)
        axis, rows = Axis(_labels(space.tuples(space.points)), name=name), points.astype(np.int32)
    return Encoded([axis], rows[:, np.newaxis], encoded.incomplete, is_listed)


def _labels(elements: Any) -> np.ndarray:
    names: list[Hashable] = list(map(label, elements))
    return np.array(names, object)
