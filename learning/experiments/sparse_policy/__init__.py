"""Learning the grid world's expert from few demonstrations among many useless features."""

from learning.experiments.sparse_policy.study import Study, run

__all__ = ["Study", "run"]
