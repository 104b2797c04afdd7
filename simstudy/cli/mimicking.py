"""`mimic`."""

import shlex
from argparse import Namespace
from pathlib import Path

from simstudy.cli.own_data import data_options
from simstudy.cli.terminal import say, show_rows
from simstudy.config.scenario import load_scenario
from simstudy.errors import InputError
from simstudy.files import write_bytes, write_text
from simstudy.own_data.dataset import load_dataset
from simstudy.own_data.mimic import writing
from simstudy.own_data.mimic.comparing import compare
from simstudy.own_data.mimic.fitting import fit_scenario
from simstudy.own_data.mimic.formulas import terms_of
from simstudy.report.plots.likeness import draw_likeness
from simstudy.report.plots.style import render
from simstudy.tables.options import Reading, check_count

_FILES = ("scenario.yaml", "study.yaml", "kaplan-meier.png")
_NOTABLE_GAP = 0.05


def mimic_command(arguments: Namespace) -> None:
    folder = Path(arguments.output)
    scenario_file, study_file, plot = (folder / name for name in _FILES)
    for path in (scenario_file, study_file, plot):
        if path.exists() or folder.is_file():
            raise InputError(f"{path if path.exists() else folder} already exists. Choose another --output folder.")
    options = data_options(arguments)
    seed = options.pop("seed")
    check_count("seed", seed, 0, 2**32)
    dataset = load_dataset(other={"treatment": arguments.treatment} if arguments.treatment else {}, **options)

    terms = terms_of(dataset)
    reading = {key: options[key] for key in ("encoding", "sheet", "missing") if options[key] != getattr(Reading, key)}
    reading["decimal"] = options["decimal"] or ("," if dataset.table.attrs["decimal"] == "," else None)
    config = fit_scenario(
        dataset, terms, writing.resample_config(Path(arguments.file), folder, dataset, terms, reading)
    )
    write_text(scenario_file, writing.scenario_text(config, dataset))
    write_text(study_file, writing.study_text(folder.resolve().name.lstrip(".") or "mimic", config, len(dataset.y)))
    groups = compare(dataset, load_scenario(scenario_file), seed)
    write_bytes(plot, render(draw_likeness(groups), "png"))

    say(f"{len(dataset.y)} rows, {dataset.y['event'].sum()} events ({dataset.event_coding}).")
    if arguments.treatment:
        effect = config["parameters"]["effect"]
        say(f"The log hazard ratio of {groups[-1].group}, adjusted for the covariates, is effect = {effect:g}.")
    rows = [
        [each.group, f"{each.real_events:.1%}", f"{each.simulated_events:.1%}", f"{each.gap:.3f}"] for each in groups
    ]
    show_rows(
        "How alike they are",
        ["", "Real events", "Simulated", f"Largest gap between the curves, up to {dataset.horizon:g}"],
        rows,
    )
    if any(each.gap > _NOTABLE_GAP for each in groups[1:]):
        say(
            "\nAn arm's curves differ. That may be chance, or the effect may change with time, which the mimic's does not.",
            "yellow",
        )
    for note in dataset.notes:
        say(f"\n{note}", "yellow")
    say(f"\nWrote {scenario_file}, {study_file} and {plot}.\nRun it: simstudy run {shlex.quote(str(study_file))}")
