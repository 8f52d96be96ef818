from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from podom import output
from podom.commands import options

QUICK_RUNS, FULL_RUNS = 5, 50


class Experiment(StrEnum):
    sparse_policy = "sparse-policy"


def reproduce(
    name: Annotated[Experiment, Argument(case_sensitive=False, help="The experiment.")],
    full: Annotated[bool, Option("--full", help=f"{FULL_RUNS} runs instead of {QUICK_RUNS}.")] = False,
    runs: Annotated[int | None, Option(help="Any other number of runs.")] = None,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    as_json: options.AsJson = False,
) -> None:
    """Run an experiment, and say which of the paper's claims hold."""
    output.check_targets([], [], plot)
    with output.working(f"Running {name}") as progress:
        from learning.experiments import sparse_policy
        from podom.reports.sparse_policy import StudyReport

        study = sparse_policy.run(
            (FULL_RUNS if full else QUICK_RUNS) if runs is None else runs, seed, progress
        )
        report = StudyReport(study, seed)
        if plot:
            output.save_picture(study.plot(), plot)
    output.show_json(report.to_dict()) if as_json else output.show(report.lines())
