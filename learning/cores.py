"""Sharing a range of work among threads."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial
from itertools import pairwise
from typing import TypeVar

_WORTH_THREADS = 1 << 21  # entries

R = TypeVar("R")


def in_shares(size: int, entries: int, work: Callable[[int, int], R], most: int = 8) -> list[R]:
    """`work(low, high)` on parts of range(size). The parts, and so the rounding, are always the same."""
    if entries < _WORTH_THREADS:
        return [work(0, size)]
    shares = 2 if entries < 8 * _WORTH_THREADS else most
    parts = pairwise(size * share // shares for share in range(shares + 1))
    jobs: list[Future[R]] = [
        _threads(os.getpid()).submit(partial(copy_context().run, work, *part)) for part in parts
    ]  # with np.errstate
    return [job.result() for job in jobs]


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """Starting threads takes as long as a small job. A forked process needs its own."""
    return ThreadPoolExecutor(os.cpu_count())
