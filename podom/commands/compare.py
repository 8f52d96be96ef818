import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from podom import output
from podom.commands import options
from podom.commands.options import Order

if TYPE_CHECKING:
    from posets import Comparison, GroupComparison, Verdict

_SAMPLING = "From the data to the population"


def _column(purpose: str) -> object:
    return Option(metavar="COL", help=purpose, rich_help_panel=_SAMPLING)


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
    prioritise: options.Prioritise = False,
    absorbing: Annotated[
        str | None, Option(metavar="COL=LEVEL", help="A worst state, in which no other outcome matters.")
    ] = None,
    claim: Annotated[
        str | None, Option(metavar="'A>=B'", help="Exit with 1 unless this holds in the data.")
    ] = None,
    order: Annotated[
        Order, Option(case_sensitive=False, help="The order of the claim, tests, certificate and picture.")
    ] = Order.strong,
    test: Annotated[
        bool, Option("--test", help="Test the claim, or all claims.", rich_help_panel=_SAMPLING)
    ] = False,
    margin: Annotated[float, Option(help="Establish a claim up to this gap.", rich_help_panel=_SAMPLING)] = 0,
    alpha: Annotated[
        float, Option(help="The level of all tests together.", rich_help_panel=_SAMPLING)
    ] = 0.05,
    resamples: Annotated[
        int | None, Option(help="For each test; by default 9,999.", rich_help_panel=_SAMPLING)
    ] = None,
    counts: Annotated[
        bool, Option("--counts", help="The --columns hold counts.", rich_help_panel=_SAMPLING)
    ] = False,
    bootstrap: Annotated[
        int | None, Option(metavar="N", min=1, help="Dominance in N resamples.", rich_help_panel=_SAMPLING)
    ] = None,
    strata: Annotated[str | None, _column("Resample within each of these.")] = None,
    cluster: Annotated[str | None, _column("Resample these whole.")] = None,
    paired: Annotated[str | None, _column("Units that appear under every group.")] = None,
    seed: options.Seed = 0,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="Write a proof for podom check.")] = None,
    export: Annotated[
        Path | None, Option("--output", metavar="FILE", help="Write all claims: .csv or .tex.")
    ] = None,
    plot: options.Plot = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    match_case: options.MatchCase = False,
    as_json: options.AsJson = False,
) -> None:
    """Say whether one group is at least as good as another, without weighing the outcomes."""
    design = {
        name: column
        for name, column in {"strata": strata, "cluster": cluster, "paired": paired}.items()
        if column
    }
    options.refuse(
        (bool(by) == bool(columns), "name the groups with either --by COL or --columns A,B"),
        ([columns, count, weight].count(None) < 2, "give only one of --count, --weight and --columns"),
        (
            design and not (by and (test or bootstrap)),
            "--strata, --cluster and --paired go with --by and --bootstrap",
        ),
        (
            not test and (margin or resamples or alpha != 0.05),
            "--margin, --alpha and --resamples go with --test",
        ),
        (
            counts and not columns,
            "--counts goes with --columns; in a long table, name the column with --count",
        ),
        (
            export and export.suffix.lower() not in (".csv", ".tex"),
            f"cannot write {export}: it must end in .csv or .tex",
        ),
    )
    output.check_targets([certificate, export], [path, *(poset or [])], plot)

    with output.working("Comparing") as progress, options.advice_for_the_command():
        from podom.reading.groups import Layout, Request, compare_file
        from podom.reading.outcomes import parse_claim, parse_outcomes
        from podom.reports.groups import claim_lines, report
        from podom.reports.inference import Inference

        outcomes, is_sampled = parse_outcomes(outcome, poset or [], match_case), test or bool(bootstrap)
        request = Request(outcomes, missing.value, prioritise, absorbing, is_sampled, counts)
        result = compare_file(
            path, Layout(by, columns, count, weight, design), request, sheet, decimal, match_case, progress
        )
        claimed = None if claim is None else parse_claim(claim, map(str, result.totals))
        tests = (
            result.test(order.value, margin, alpha, resamples, seed, claimed and [claimed], progress)
            if test
            else None
        )
        shares = result.bootstrap(bootstrap, order.value, seed, progress) if bootstrap else None
        inference = Inference(result, order.value, tests, shares)

    verdict = result[claimed][order.value].forward if claimed else None
    if as_json:
        output.show_json(result.to_dict() | inference.to_dict(claimed))
    else:
        on_claim = [] if verdict is None or not claimed else claim_lines(verdict, *claimed, result.axes, test)
        output.show([*report(result, order.value), *on_claim, *inference.lines()])
    if export:
        inference.save(export)
    if certificate:
        subject = _subject(result, verdict, order.value)
        with output.working("Writing the certificate"), output.whole_file(certificate) as draft:
            draft.write_text(json.dumps(subject.certificate()) + "\n", "utf-8")
    if plot:
        is_summary = is_sampled or (verdict is None and len(result.totals) > 2)
        with output.working("Drawing"):
            figure = (
                result.plot(order.value, tests, shares)
                if is_summary
                else _subject(result, verdict, order.value).plot()
            )
            output.save_picture(figure, plot)
    raise Exit(1 if verdict is not None and not verdict else 0)


def _subject(result: "GroupComparison", verdict: "Verdict | None", order: str) -> "Verdict | Comparison":
    """The verdict on the claim; or else the comparison of two groups, with the one that dominates first."""
    if verdict is not None:
        return verdict
    if len(result.pairs) > 1:
        raise ValueError(
            f"a certificate is about two groups, and there are {len(result.totals)}; choose them with "
            "--claim 'A>=B'"
        )
    comparison = result.pairs[0][order]
    return comparison.converse() if comparison.relation == "dominated" else comparison
