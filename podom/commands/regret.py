from fractions import Fraction
from typing import Annotated

from typer import Argument, Option

from podom import output
from podom.commands import options


def regret(
    path: Annotated[
        str,
        Argument(metavar="MODEL", help="A table with the columns state, action, next, probability, reward."),
    ],
    learned: Annotated[
        str,
        Option(metavar="FILE", help="A policy: the columns state, action and, if it is random, probability."),
    ],
    target: Annotated[
        str | None, Option(metavar="FILE", help="The policy to match; by default an optimal one.")
    ] = None,
    kl: Annotated[
        str | None, Option(metavar="NATS", help="Instead of a target: a bound on the divergence from it.")
    ] = None,
    discount: Annotated[
        str | None, Option(metavar="FACTOR", help="Below 1. Without it, reward per step counts.")
    ] = None,
    start: Annotated[str | None, Option(metavar="STATE", help="With a discount, by default uniform.")] = None,
    plot: options.Plot = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    match_case: options.MatchCase = False,
    as_json: options.AsJson = False,
) -> None:
    """Work out how much reward a learned policy loses against a target, and bound that loss."""
    if target is not None and kl is not None:
        raise ValueError("give either --target or --kl; with a target, the divergence is worked out")
    output.check_targets([], [path, learned, target], plot)
    with output.working("Solving"):
        import mdp
        from podom.reading.process import read_policy, read_process
        from podom.reading.spelling import Names
        from podom.reports.regret import RegretReport

        factor = None if discount is None else _number(discount, "--discount")
        process = read_process(path, sheet, decimal, match_case)
        start = start and (Names(map(str, process.mdp.states)).find(start) or start)
        policy, rescaled = read_policy(learned, process, decimal)
        if kl is not None:
            result = mdp.regret_bound(process.mdp, policy, float(_number(kl, "--kl")), factor, start)
        else:
            goal, more = (
                read_policy(target, process, decimal) if target else (process.mdp.solve(factor).policy, 0)
            )
            result, rescaled = mdp.regret(process.mdp, goal, policy, factor, start), rescaled + more
        report = RegretReport(result, target, factor, start, process.rescaled + rescaled)
        if plot:
            output.save_picture(result.plot(), plot)
    output.show_json(report.to_dict()) if as_json else output.show(report.lines())


def _number(text: str, option: str) -> Fraction:
    from podom.reading.chances import is_usable
    from podom.reading.numbers import Convention, read_numbers

    [number] = read_numbers([text.strip()], lambda place: option, Convention(None, True, set()), ratios=True)
    if number is None or not is_usable(number):
        raise ValueError(f"{option}: {text!r} is not a finite number")
    return Fraction(number) / (100 if text.strip().endswith("%") else 1)
