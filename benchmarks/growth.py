"""Each function and each command at a usual size, and at ten times that."""

import math
import tempfile
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import sympy

import learning
import posets
from benchmarks import inputs, shapes
from benchmarks.processes import PODOM, PYTHON
from benchmarks.shapes import counts, random
from benchmarks.timing import Row, best, duration, peak_gigabytes, run
from mdp import MarkovChain, compare_chains, regret
from podom.checker import check
from posets import Poset
from tests.learning.models import demonstrations
from tests.mdp.models import queue

OUTCOMES = {"water": "max", "income": "max"}


def _structure(build):
    def work(size):
        poset = build(size)
        return poset.covers(), poset.width(), poset.height(), poset.pareto_ranks()

    return lambda size: partial(work, size)


def _three_orders(build):
    def work(p, q, poset):
        return [posets.compare(p, q, poset, order) for order in ("strong", "weak", "weak*")]

    return lambda size: partial(work, *counts(build(size)))


def _checking(order):
    return lambda size: partial(check, posets.compare(*counts(shapes.antichain(size)), order).certificate())


def _of_chain(build, method, *arguments):
    return lambda size: partial(lambda P: getattr(MarkovChain(P), method)(*arguments), build(size))


def _two_queues(size):
    slow, _, fast = map(MarkovChain, queue(size)[0])
    return partial(compare_chains, slow, fast, Poset.chain(range(size)))


def _regret(size):
    policies = random().dirichlet([1, 1], (2, size))
    return partial(regret, shapes.one_or_two_steps(size), *policies, 0.9)


def _binomials(degree):
    t, ways = sympy.Symbol("t"), [math.comb(degree, k) for k in range(degree + 1)]
    masses = [count * t**k * (1 - t) ** (degree - k) for k, count in enumerate(ways)]
    return partial(posets.dominance_region, masses, ways)


def _determining(size):
    poset = inputs.random_dag(size).poset
    return partial(posets.is_determining, [poset.up_set([x]) for x in poset], poset)


def _fit(*shape):
    return partial(learning.SparseRSP(random_state=0).fit, *demonstrations(*shape, 0.99)[:2])


def _groups(rows, groups=3, **options):
    return partial(posets.compare_groups, shapes.survey(rows, groups), "region", OUTCOMES, **options)


# What is done, with a place for its size; the usual size; from a size to the call.
CASES = [
    ("build, covers, width, height, ranks: a chain of {} names", 10**4, _structure(shapes.named_chain)),
    ("the same, an antichain of {}", 10**4, _structure(shapes.antichain)),
    ("the same, a ladder of {}", 10**4, _structure(shapes.ladder)),
    ("the same, all {} pairs of a chain", 10**5, _structure(shapes.all_pairs)),
    ("`count_increasing_sets`, a ladder of {}", 1000, lambda n: shapes.ladder(n).count_increasing_sets),
    (
        "`from_points`, {} in 3-D; quadratic",
        1000,
        lambda n: partial(Poset.from_points, random().random((n, 3))),
    ),
    ("`is_determining`, {} sets; cubic", 100, _determining),
    ("`compare`, three orders: a chain of {} names", 10**5, _three_orders(shapes.named_chain)),
    ("the same, an antichain of {}", 10**5, _three_orders(shapes.antichain)),
    ("the same, a ladder of {}", 10**4, _three_orders(shapes.ladder)),
    ("the same, all {} pairs of a chain", 10**5, _three_orders(shapes.all_pairs)),
    (
        "`dominates`, {} denominators of nine digits; quadratic",
        100,
        lambda n: partial(posets.dominates, *shapes.unit_fractions(n), normalize=True),
    ),
    ("`check`, strong order, an antichain of {}", 3000, _checking("strong")),
    ("the same, weak order; quadratic", 3000, _checking("weak")),
    (
        "`compare_samples`, {} correlated, 3-D",
        10**4,
        lambda n: partial(posets.compare_samples, *shapes.correlated(n, 3)),
    ),
    (
        "the same, {} with heavy ties, 8-D",
        10**4,
        lambda n: partial(posets.compare_samples, *shapes.tied(n, 8)),
    ),
    (
        "`pareto_ranks`, {} with heavy ties, 3-D",
        10**5,
        lambda n: partial(posets.pareto_ranks, shapes.tied(n, 3)[0]),
    ),
    (
        "`win_statistics`, {} correlated, 3-D",
        10**4,
        lambda n: partial(posets.win_statistics, *shapes.correlated(n, 3)),
    ),
    ("the same, 5-D", 10**4, lambda n: partial(posets.win_statistics, *shapes.correlated(n, 5))),
    (
        "`dominance_test`, a ladder of {}",
        100,
        lambda n: partial(posets.dominance_test, *counts(shapes.ladder(n)), seed=0),
    ),
    (
        "`dominance_power`, {} in each group",
        100,
        lambda n: partial(posets.dominance_power, [1, 1, 1], [2, 1, 1], None, n, seed=0),
    ),
    ("`dominance_region`, degree {}; quadratic", 5, _binomials),
    ("`compare_groups`, {} weighted rows", 10**5, partial(_groups, weight="weight")),
    ("the same, {} groups; quadratic", 10, lambda n: _groups(100 * n, n)),
    (
        "`bootstrap`, {} rows in clusters",
        1000,
        lambda n: partial(_groups(n, cluster="village")().bootstrap, seed=0),
    ),
    (
        "`rank_rows`, {} by village",
        10**4,
        lambda n: partial(posets.rank_rows, shapes.survey(n), OUTCOMES, "village"),
    ),
    ("`stationary`, a band of {} states", 10**4, _of_chain(shapes.banded, "stationary")),
    ("the same, a star of {}", 10**5, _of_chain(shapes.star, "stationary")),
    ("`hitting_time`, a band of {}", 10**4, _of_chain(shapes.banded, "hitting_time", 0)),
    ("`ergodic_coefficient`, a star of {}", 10**5, _of_chain(shapes.star, "ergodic_coefficient")),
    ("`mean_first_passage`, a band of {}; cubic", 100, _of_chain(shapes.banded, "mean_first_passage")),
    ("`condition_numbers`, a star of {}; cubic", 100, _of_chain(shapes.star, "condition_numbers")),
    ("`compare_chains`, queues of {}", 10**4, _two_queues),
    (
        "`solve`, discount 0.99, a band of {}",
        10**4,
        lambda n: partial(shapes.one_or_two_steps(n).solve, 0.99),
    ),
    ("`regret`, discount 0.9, a band of {}", 10**4, _regret),
    ("`SparseRSP`, correlation 0.99: {} demonstrations", 2000, lambda n: _fit(n, 100, 4)),
    ("the same, {} features", 2000, lambda n: _fit(300, n, 4)),
    ("the same, {} actions", 10, lambda n: _fit(1000, 100, n)),
    (
        "`sample_complexity`, sparsity {}",
        50,
        lambda n: partial(learning.sample_complexity, 10**6, n, 1, 4, 0.1),
    ),
    (
        "`PairwiseRanker`, perceptrons, {} rows",
        1000,
        lambda n: partial(learning.PairwiseRanker("perceptron", 0).fit, *random().random((2, n, 5))),
    ),
    (
        "`policy_iteration`, cancer, {} states",
        1000,
        lambda n: partial(learning.policy_iteration, learning.Cancer(), states=n, seed=0, iterations=2),
    ),
    ("`evaluate`, {} episodes", 10**5, lambda n: partial(learning.evaluate, learning.Pendulum(), None, n, 0)),
]


def functions() -> Iterator[Row]:
    """Functions, at ten times the size"""
    for work, size, prepare in CASES:
        with warnings.catch_warnings(action="ignore"):
            usual, large = best(prepare(size), 0.3)[0], best(call := prepare(10 * size), 0)[0]
            tracemalloc.start()
            call()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        growth = f"{large / usual:.0f}x"
        yield Row(work.format(f"{size:,}"), duration(usual), duration(large), growth, f"{peak / 1e6:,.0f} MB")


def _order(rows):
    ends = np.sort(random().integers(0, rows // 3, (rows, 2)))
    return pd.DataFrame(ends, columns=["worse", "better"]).map("e{}".format)


def _matrix(entries):
    return pd.DataFrame(random().dirichlet(np.ones(math.isqrt(entries)), math.isqrt(entries))).add_prefix("s")


def _model(rows):
    states = np.arange(rows // 4).repeat(4)
    moves = {"state": states, "action": np.resize([0, 0, 1, 1], rows)}
    return pd.DataFrame(moves).assign(
        next=(states + np.resize([-1, 1, 0, 2], rows)) % (rows // 4),
        probability=random().dirichlet([1, 1], rows // 2).ravel(),
        reward=random(1).random(rows),
    )


def _decisions(rows):
    features, actions, _ = demonstrations(rows // 4, 20, 4)
    decision, action = np.divmod(np.arange(rows), 4)
    table = pd.DataFrame(features.reshape(rows, -1)).add_prefix("f")
    return table.assign(decision=decision, action=action, chosen=(actions[decision] == action) * 1)


COMMANDS = [
    ("compare --by=region --outcome=water --weight=weight", "{} rows", 10**5, shapes.survey),
    ("rank --outcome=water --outcome=income --output={folder}/ranks.csv", "{} rows", 10**5, shapes.survey),
    ("hasse", "{} relations", 30_000, _order),
    ("stationary", "{} entries", 400_000, _matrix),
    ("regret --discount=0.99 --learned={folder}/policy.csv", "{} moves", 40_000, _model),
    ("fit", "{} rows of 20 features", 40_000, _decisions),
]


def commands() -> Iterator[Row]:
    """Commands, at ten times the size"""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for line, noun, size, tabulate in COMMANDS:
            name, *options = line.format(folder=folder).split()
            command, times = [PODOM, name, path, *options], []
            for rows in size, 10 * size:
                tabulate(rows).to_csv(path, index=False)
                pd.DataFrame({"state": range(rows // 4), "action": 0}).to_csv(Path(folder, "policy.csv"))
                times.append(duration(best(partial(run, command), 0)[0]))
            reading = best(partial(run, [*PYTHON, f"import pandas; pandas.read_csv({str(path)!r})"]), 0)[0]
            work = f"`podom {name}`, {noun.format(f'{size:,}')}"
            yield Row(work, *times, duration(reading), f"{peak_gigabytes(command):.2f} GB")


functions.header = "work | time | at ten times | growth | memory there"
commands.header = "work | time | at ten times | pandas only reads that | memory there"
