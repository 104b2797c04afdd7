"""`show`."""

from argparse import Namespace
from pathlib import Path

import yaml

from simstudy.cli.configs import show_config
from simstudy.cli.terminal import say, show_rows
from simstudy.config.catalogue import built_in
from simstudy.config.overrides import parse_overrides
from simstudy.config.request import load_study
from simstudy.config.sweeping import sweepable
from simstudy.engine.plan import make_plan
from simstudy.engine.runner import Run
from simstudy.engine.task import prepared
from simstudy.errors import check_choice
from simstudy.files import write_bytes
from simstudy.report.ownership import check_own

_MOST_CURVES = 6  # scenarios in the plot


def show_command(arguments: Namespace) -> None:
    path = (built_in("method") | built_in("figure") | built_in("paper")).get(arguments.study)
    if path:
        return say(path.read_text(encoding="utf-8"))
    source = str(built_in("scenario").get(arguments.study, arguments.study))
    source = arguments.study if arguments.study in built_in("study") else source
    overrides = parse_overrides(arguments.overrides)
    if arguments.cfg:
        return show_config(source, overrides, arguments.resolve)
    run = Run(make_plan(load_study(source, overrides)))
    plot = Path(arguments.plot or Path(run.study.out, f"{run.study.name}-curves.png"))
    check_choice("plot format", plot.suffix.lower(), (".png", ".pdf", ".svg"))
    check_own(plot)
    _show_study(run)
    _show_cells(run)
    _draw_curves(run, plot)


def _show_study(run: Run) -> None:
    study = run.study
    say(study.title or study.name, "bold")
    say(study.aims)
    for name, config in study.scenarios.items():
        say(f"\nScenario {name}", "bold")
        shown = {key: value for key, value in config.items() if key != "name"}
        text = yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100)
        say("\n".join(f"  {line}" for line in text.splitlines()))
    methods = [
        (
            label,
            config["_target_"],
            ", ".join(f"{k}={v}" for k, v in config.items() if k not in ("_target_", "description")),
        )
        for label, config in study.methods.items()
    ]
    show_rows("Methods", [], methods)
    show_rows("Claims", [], [(name, claim["statement"]) for name, claim in study.claims.items()])


def _show_cells(run: Run) -> None:
    study = run.study
    cells = run.plan.cells
    rows = []
    for cell in cells:
        facts = run.data_record(cell.data)["facts"]
        labels = ["–" if value is None else value for value in cell.labels.values()]
        rows.append([*labels, ", ".join(f"{name} {value:.4g}" for name, value in facts.items())])
    show_rows("Cells", [*cells[0].labels, "in the population"], rows)
    count = f"{study.min_replicates:,} to {study.max_replicates:,}" if study.target_mcse else f"{study.replicates:,}"
    fits = sum(job.size for job in run.jobs())
    say(f"\n{len(cells)} cells × {len(study.methods)} methods × {count} replicates, with seed {study.seed}.")
    say(f"Fits to compute{' at first' * bool(study.target_mcse)}: {fits:,}. Results go to {run.shown_folder}.")
    say(f"Keys to sweep: n, censoring, {', '.join(sweepable(study))}")


def _draw_curves(run: Run, plot: Path) -> None:
    from simstudy.report.plots.style import render
    from simstudy.report.plots.true_curves import draw_true_curves

    cells = {cell.data.scenario.key: cell for cell in run.plan.cells if "generator" not in cell.data.scenario.config}
    swept = [key for key, values in run.study.sweep.items() if len(values) > 1]
    scenarios = {}
    for cell in list(cells.values())[:_MOST_CURVES]:
        title = ", ".join(
            [cell.labels["scenario"], *(f"{key} = {cell.labels[key]}" for key in swept if cell.labels[key] is not None)]
        )
        with prepared(run.task(cell, (), [])) as bench:
            scenarios[title] = bench.scenario
    if scenarios:
        write_bytes(plot, render(draw_true_curves(scenarios), plot.suffix[1:].lower()))
        which = f" (the first {_MOST_CURVES} of {len(cells)} settings)" * (len(cells) > _MOST_CURVES)
        say(f"True survival and hazard curves{which}: {plot}")
