from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from podom import output
from podom.commands import options
from podom.commands.options import Order

if TYPE_CHECKING:
    from mdp import MarkovChain, Monotonicity


def stationary(
    path: Annotated[
        str, Argument(metavar="MATRIX", help="A CSV, TSV, xlsx or Matrix Market file, or -. Rows are 'from'.")
    ],
    counts: Annotated[
        bool, Option("--counts", help="The entries are counts; scale each row to sum to 1.")
    ] = False,
    transpose: Annotated[bool, Option("--transpose", help="The columns are 'from'.")] = False,
    monotone: Annotated[
        bool,
        Option("--monotone", help="Exit with 1 unless the chain is monotone, for the states in their order."),
    ] = False,
    poset: Annotated[
        str | None,
        Option(metavar="FILE", help="Like --monotone, for a table with the columns worse and better."),
    ] = None,
    order: Annotated[
        Order, Option(case_sensitive=False, help="The order that a monotone chain keeps.")
    ] = Order.strong,
    sensitivity: Annotated[bool, Option("--sensitivity", help="Add the condition numbers.")] = False,
    save: Annotated[
        Path | None, Option("--output", metavar="FILE", help="Write every state's figures as CSV.")
    ] = None,
    plot: options.Plot = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    as_json: options.AsJson = False,
) -> None:
    """Find where a Markov chain settles: its stationary laws, and where and when it is absorbed."""
    output.check_targets([save], [path, poset], plot)
    with output.working("Solving"):
        from podom.reading.matrix import read_chain
        from podom.reports.chain import ChainReport

        file = read_chain(path, sheet, decimal, counts, transpose)
        monotonicity = _monotonicity(file.chain, poset, order.value) if monotone or poset else None
        report = ChainReport(file, monotonicity, sensitivity)
        if save:
            output.save_table(report.table(), save)
        if plot:
            output.save_picture(file.chain.plot(), plot)
    output.show_json(report.to_dict()) if as_json else output.show(report.lines())
    raise Exit(0 if monotonicity is None or monotonicity else 1)


def _monotonicity(chain: "MarkovChain", path: str | None, order: str) -> "Monotonicity":
    from podom.reading.spelling import Names
    from posets import Poset

    if path is None:
        return chain.is_monotone(Poset.chain(chain.states), order)
    from podom.reading.outcomes import read_poset

    poset, states = read_poset(path, None, match_case=True), Names(map(str, chain.states))
    spelled = {element: states.find(str(element)) for element in poset}
    for element in [element for element, state in spelled.items() if state is None][:1]:
        raise ValueError(f"{path} names {element!r}, which is not a state of the matrix")
    for state in sorted(set(states.exact) - set(spelled.values()))[:1]:
        raise ValueError(
            f"{path} does not name state {state!r}; if it is related to no other, write it in both columns"
        )
    covers = [(spelled[lower], spelled[upper]) for lower, upper in poset.covers()]
    return chain.is_monotone(Poset.from_relations(covers, chain.states), order)
