"""Seeded inputs of any size, in shapes that the other benchmarks lack."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from mdp import MDP
from posets import Poset


def random(seed: int = 0) -> np.random.Generator:
    return np.random.default_rng(seed)


def named_chain(size: int) -> Poset:
    return Poset.chain(f"level {k}" for k in range(size))


def antichain(size: int) -> Poset:
    return Poset.from_relations([], range(size))


def all_pairs(relations: int) -> Poset:
    return Poset.from_relations(combinations(range(int((2 * relations) ** 0.5)), 2))


def ladder(size: int) -> Poset:
    return Poset.from_relations(
        (k, k + step) for k in range(size - 3) for step in (2, 3, 5) if k + step < size
    )


def counts(poset: Poset) -> tuple[np.ndarray, np.ndarray, Poset]:
    p, q = random().integers(1, 1000, (2, len(poset)))
    return p, q, poset


def unit_fractions(size: int) -> list[list[Fraction]]:
    return [[Fraction(1, k) for k in row] for row in random().integers(1, 10**9, (2, size)).tolist()]


def correlated(size: int, columns: int) -> np.ndarray:
    """Two samples."""
    return random().normal(size=(2, size, 1)) + 0.1 * random(1).normal(size=(2, size, columns))


def tied(size: int, columns: int) -> np.ndarray:
    return random().poisson(1, (2, size, columns))


def survey(rows: int, groups: int = 3) -> pd.DataFrame:
    draw = random()
    return pd.DataFrame(
        {
            "person": np.char.add("p", np.arange(rows).astype(str)),
            "region": np.char.add("region ", draw.integers(0, groups, rows).astype(str)),
            "water": draw.integers(0, 5, rows),
            "income": draw.normal(size=rows).round(3),
            "weight": draw.random(rows).round(5),
            "village": draw.integers(0, rows // 10, rows),
        }
    )


def banded(size: int, reach: int = 10) -> csr_array:
    steps = range(-reach, reach + 1)
    return _stochastic(
        diags_array([random(reach + k).uniform(0.1, 1, size - abs(k)) for k in steps], offsets=steps)
    )


def star(size: int) -> csr_array:
    tips, hub = np.arange(1, size), np.zeros(size - 1, int)
    return _stochastic(
        csr_array((random().uniform(0.1, 1, 2 * size - 2), (np.r_[tips, hub], np.r_[hub, tips])))
    )


def one_or_two_steps(size: int) -> MDP:
    P = banded(size, 3)
    return MDP([P, P @ P], random().random((size, 2)))


def _stochastic(weights: csr_array) -> csr_array:
    return csr_array(diags_array(1 / weights.sum(axis=1)) @ weights)
