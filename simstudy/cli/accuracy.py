"""`accuracy`."""

from argparse import Namespace
from typing import Any

from simstudy.cli.own_data import data_options, introduce, listed, output_path, show_notes
from simstudy.cli.terminal import say, show_rows
from simstudy.config.vocabulary import word
from simstudy.errors import check_choice
from simstudy.files import to_json, write_bytes
from simstudy.own_data.accuracy import compare_models
from simstudy.own_data.scoring import MEASURES
from simstudy.report.formatting import interval
from simstudy.report.ownership import is_own
from simstudy.report.plots.residuals import draw_residuals
from simstudy.report.plots.style import render


def accuracy_command(arguments: Namespace) -> None:
    plot = output_path(arguments, arguments.plot, "cox-snell.png", is_own)
    check_choice("plot format", plot.suffix.lower(), (".png", ".pdf"))
    options = {key: getattr(arguments, key) for key in ("predicted", "folds", "bootstrap")}
    comparison = compare_models(**data_options(arguments), models=listed(arguments.models.lower()), **options)
    introduce(arguments, comparison.data)
    if arguments.json:
        facts = comparison.data.describe()
        print(to_json({name: result | facts for name, result in comparison.models.items()}), end="")
    else:
        _show_accuracy(arguments, comparison.models)
    model_notes = [f"{name}: {note}" for name, result in comparison.models.items() for note in result["notes"]]
    show_notes(comparison.notes + model_notes, arguments.json)
    if comparison.residuals:
        write_bytes(plot, render(draw_residuals(comparison.residuals), plot.suffix[1:].lower()))
        say(f"\nCox-Snell plot: {plot}", stderr=arguments.json)


def _show_accuracy(arguments: Namespace, models: dict[str, dict[str, Any]]) -> None:
    rows = [
        [name, *(interval(result[measure], *result[f"{measure}_interval"], digits=3) for measure in MEASURES)]
        for name, result in models.items()
    ]
    title = "Accuracy"
    if arguments.covariates:
        title = f"{arguments.folds}-fold cross-validated accuracy" if arguments.folds else "In-sample accuracy"
    if arguments.bootstrap:
        title += ", with 95% intervals"
    show_rows(title, ["Model", *(word(measure).title for measure in MEASURES)], rows)
