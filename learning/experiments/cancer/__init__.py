"""The paper's experiment on cancer treatment: its Figures 6 to 8."""

from learning.experiments.cancer.study import Study, run

__all__ = ["Study", "run"]
