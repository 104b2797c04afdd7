"""`show`."""

from argparse import Namespace

import yaml

from simstudy.cli.terminal import say, show_rows
from simstudy.config.catalogue import built_in
from simstudy.config.overrides import parse_overrides
from simstudy.config.study import load_study
from simstudy.engine.plan import make_plan, sweepable
from simstudy.engine.runner import Run


def show_command(arguments: Namespace) -> None:
    if path := (built_in("method") | built_in("figure")).get(arguments.study):
        return say(path.read_text(encoding="utf-8"))
    source = built_in("scenario").get(arguments.study, arguments.study)
    run = Run(make_plan(load_study(source, parse_overrides(arguments.overrides))))
    study, cells = run.study, run.plan.cells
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

    keys = list(cells[0].labels)
    rows = []
    for cell in cells:
        facts = run.about[cell.data.key]["truth"]["facts"]
        labels = ["–" if value is None else value for value in cell.labels.values()]
        rows.append([*labels, ", ".join(f"{name} {value:.4g}" for name, value in facts.items())])
    show_rows("Cells", [*keys, "in the population"], rows)
    count = f"{study.replicates:,}"
    if study.target_mcse:
        count = f"{study.min_replicates:,} to {study.max_replicates:,}"
    fits = sum(job.size for job in run.jobs())
    say(f"\n{len(cells)} cells × {len(study.methods)} methods × {count} replicates, with seed {study.seed}.")
    say(
        f"Fits to compute{' at first' * bool(study.target_mcse)}: {fits:,}. Results go to {run.store.folder}."
    )
    say(f"Keys to sweep: n, censoring, {', '.join(sweepable(study))}")
