"""The paper's experiments on the pendulum and the mountain car: its Figures 4 and 5, and Table 1."""

from learning.experiments.control.grid import run, run_partial
from learning.experiments.control.study import Comparison, PartialComparison

__all__ = ["Comparison", "PartialComparison", "run", "run_partial"]
