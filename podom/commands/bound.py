from typing import Annotated, Any

from typer import Option

from podom import output
from podom.commands import options

_SETTING = "features", "sparsity", "max-weight", "actions", "delta", "max-radius", "holdout"


def bound(
    features: Annotated[
        float, Option("--features", "--n-features", metavar="N", help="How many features there are.")
    ],
    sparsity: Annotated[int, Option(metavar="R", help="The most features that the expert uses.")],
    max_weight: Annotated[float, Option(metavar="K", help="The largest size of a weight of the expert.")],
    actions: Annotated[
        int | None, Option("--actions", "--n-actions", metavar="H", help="The most in a state.")
    ] = None,
    epsilon: Annotated[float | None, Option(metavar="NATS", help="The divergence to reach.")] = None,
    samples: Annotated[
        float | None, Option(metavar="M", help="Instead: what so many demonstrations buy.")
    ] = None,
    regret: Annotated[float | None, Option(help="Instead: the regret to stay within, in --model.")] = None,
    delta: options.Delta = 0.05,
    max_radius: Annotated[
        float | None, Option(help="Of the fit; by default the least that suffices.")
    ] = None,
    holdout: options.Holdout = 0.3,
    model: Annotated[
        str | None, Option(metavar="FILE", help="A decision process, as for podom regret.")
    ] = None,
    pilot: Annotated[str | None, Option(metavar="FILE", help="A policy in it, for an estimate.")] = None,
    discount: Annotated[float | None, Option(help="Below 1. Without it, reward per step counts.")] = None,
    simulate: Annotated[bool, Option("--simulate", help="Also run Algorithm 1 on random features.")] = False,
    runs: Annotated[int | None, Option(help="Simulated fits at each size; by default 10 / delta.")] = None,
    seed: options.Seed = 0,
    latex: Annotated[bool, Option("--latex", help="Also print the formulas.")] = False,
    plot: options.Plot = None,
    against: Annotated[
        str, Option(metavar="OPTION", help="What varies in the picture, such as epsilon.")
    ] = "features",
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    match_case: options.MatchCase = False,
    as_json: options.AsJson = False,
) -> None:
    """Say how many demonstrations it takes to learn a sparse policy."""
    if [epsilon, samples, regret].count(None) != 2:
        raise ValueError("give one of --epsilon, --samples and --regret")
    if regret is None and (actions is None or model or pilot or discount is not None):
        raise ValueError(
            "--epsilon and --samples need --actions; --model, --pilot and --discount go with --regret"
        )
    if regret is not None and (model is None or actions is not None):
        raise ValueError("--regret needs --model, which also sets the number of actions")
    if simulate and samples is not None:
        raise ValueError("--simulate finds a number of demonstrations, so it needs --epsilon or --regret")
    varying = options.parameter(against, [*_SETTING, "epsilon" if samples is None else "samples"])
    output.check_targets([], [model, pilot], plot)
    with output.working("Working out the bounds") as progress:
        import learning
        from podom.reports.bound import BoundReport

        given: dict[str, Any] = {"n_features": features, "sparsity": sparsity, "max_weight": max_weight}
        given |= {"delta": delta, "max_radius": max_radius, "holdout": holdout}
        if model:
            from podom.reading.process import read_policy, read_process

            process = read_process(model, sheet, decimal, match_case)
            policy = read_policy(pilot, process, decimal)[0] if pilot else None
            given |= {"mdp": process.mdp, "regret": regret, "pilot": policy, "discount": discount}
        else:
            given |= {"n_actions": actions} | (
                {"epsilon": epsilon} if samples is None else {"n_samples": samples}
            )
        with options.parameters_as_options():
            plan = learning.samples_for_regret(**given) if model else None
            method: Any = learning.sample_complexity if samples is None else learning.accuracy
            bounds = plan.bounds if plan else method(**given)
            simulation = bounds.simulate(runs, seed, progress) if simulate else None
        report = BoundReport(bounds, regret, plan, simulation, latex)
        if plot:
            output.save_picture(bounds.plot(varying, simulation), plot)
    output.show_json(report.to_dict()) if as_json else output.show(report.lines())
