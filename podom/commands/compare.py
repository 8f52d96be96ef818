import csv
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from podom import output
from podom.commands import options
from podom.commands.options import Order

if TYPE_CHECKING:
    from posets import Comparison, GroupComparison, Verdict


def compare(
    path: options.TableFile,
    outcome: options.Outcomes,
    by: Annotated[str | None, Option(metavar="COL", help="The column that names each row's group.")] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="For a wide table: one column per group.")
    ] = None,
    count: Annotated[str | None, Option(metavar="COL", help="A column of frequencies.")] = None,
    weight: Annotated[
        str | None, Option(metavar="COL", help="A column of survey weights, shares or percentages.")
    ] = None,
    poset: options.PosetFiles = None,
    missing: options.WhenMissing = options.Missing.error,
    claim: Annotated[str | None, Option(metavar="'A>=B'", help="Exit with 1 unless this holds.")] = None,
    order: Annotated[
        Order, Option(case_sensitive=False, help="The order of the claim, certificate and picture.")
    ] = Order.strong,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="Write a proof for podom check.")] = None,
    plot: options.Plot = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    match_case: options.MatchCase = False,
    as_json: options.AsJson = False,
) -> None:
    """Say whether one group is at least as good as another, without weighing the outcomes."""
    if bool(by) == bool(columns):
        raise ValueError("name the groups with either --by COL or --columns A,B")
    if sum(option is not None for option in (columns, count, weight)) > 1:
        raise ValueError("give only one of --count, --weight and --columns")
    output.check_targets([certificate], [path, *(poset or [])], plot)

    with output.working("Comparing") as progress, options.advice_for_the_command():
        from podom.reading import frames
        from podom.reading.outcomes import as_mapping, parse_claim, parse_outcomes
        from podom.reading.table import Table
        from podom.reports.groups import claim_lines, report
        from posets import compare_columns, compare_groups

        outcomes = parse_outcomes(outcome, poset or [], match_case)
        orders = as_mapping(outcomes)
        masses = [name for name in (count, weight) if name is not None]
        groups = [name.strip() for name in next(csv.reader([columns or ""], skipinitialspace=True))]
        if by:
            table = frames.open_long(path, outcomes, by, masses, sheet, decimal)
        else:
            table = Table(path, [], groups, sheet, decimal)
            if frames.holds_observations(table, outcomes, groups):
                table.stack(groups, by := "--columns", outcomes[0].column)
        frame = frames.long_frame(table, outcomes, by, masses if by else groups, match_case)
        if by:
            result = compare_groups(frame, by, orders, count, weight, missing.value, progress)
        else:
            result = compare_columns(frame, groups, orders, missing.value, progress)

    data, lines = (result.to_dict() if as_json else {}, [] if as_json else list(report(result)))
    subject: Verdict | Comparison | None = None
    if claim is not None:
        better, worse = parse_claim(claim, map(str, result.totals))
        subject = result[better, worse][order.value].forward
        data["claim"] = {
            "a": better,
            "b": worse,
            "order": order.value,
            "holds": subject.holds,
            "gap": str(subject.gap),
        }
        lines += claim_lines(subject, better, worse, result.axes)
    refuted = subject is not None and not subject
    if subject is None and (certificate or plot):
        subject = _only_pair(result, order.value)
    output.show_json(data) if as_json else output.show(lines)

    if subject is not None and certificate:
        with output.working("Writing the certificate"), output.whole_file(certificate) as draft:
            draft.write_text(json.dumps(subject.certificate()) + "\n", "utf-8")
    if subject is not None and plot:
        with output.working("Drawing"):
            output.save_picture(subject.plot(), plot)
    raise Exit(1 if refuted else 0)


def _only_pair(result: "GroupComparison", order: str) -> "Comparison":
    """The comparison of two groups, with the one that dominates first."""
    if len(result.pairs) > 1:
        raise ValueError(
            f"a certificate or a picture is about two groups, and there are {len(result.totals)}; "
            "choose them with --claim 'A>=B'"
        )
    comparison = result.pairs[0][order]
    return comparison.converse() if comparison.relation == "dominated" else comparison
