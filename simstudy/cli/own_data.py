"""`accuracy` and `rule`."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from simstudy.analysis.accuracy import MEASURES, compare_models
from simstudy.analysis.dataset import Dataset
from simstudy.analysis.rule import Estimate, RuleEvaluation, evaluate_rule
from simstudy.cli.terminal import say, show_rows
from simstudy.engine.files import to_json, write_bytes, write_csv
from simstudy.errors import InputError, check_choice
from simstudy.report.labels import measure_name
from simstudy.report.tables import interval


def accuracy_command(arguments: Namespace) -> None:
    plot = _output(arguments, arguments.plot, "cox-snell.png")
    check_choice("plot format", plot.suffix.lower(), (".png", ".pdf"))
    options = {key: getattr(arguments, key) for key in ("predicted", "folds", "bootstrap")}
    comparison = compare_models(
        **_common(arguments), models=_names((arguments.models or "").lower()), **options
    )
    data, models = comparison.data, comparison.models
    _introduce(arguments, data)
    if arguments.json:
        print(to_json({name: result | data.describe() for name, result in models.items()}), end="")
    else:
        rows = [
            [name, *(interval(r[m], *r[f"{m}_interval"], digits=3) for m in MEASURES)]
            for name, r in models.items()
        ]
        how = f"{arguments.folds}-fold cross-validated" if arguments.folds else "In-sample"
        intervals = ", with 95% bootstrap intervals" * bool(arguments.bootstrap)
        show_rows(f"{how} accuracy{intervals}", ["Model", *map(measure_name, MEASURES)], rows)
    _notes(
        arguments, [*data.notes, *(f"{name}: {note}" for name, r in models.items() for note in r["notes"])]
    )
    if comparison.residuals:
        from simstudy.report.residual_plot import draw_residuals
        from simstudy.report.style import render

        write_bytes(plot, render(draw_residuals(comparison.residuals), plot.suffix[1:].lower()))
        say(f"\nCox-Snell plot: {plot}", stderr=arguments.json)


def rule_command(arguments: Namespace) -> None:
    output = _output(arguments, arguments.output, "recommendations.csv")
    with suppress(ValueError, TypeError):  # otherwise it names a column
        arguments.propensity = float(arguments.propensity)
    options = {
        key: getattr(arguments, key) for key in ("treatment", "propensity", "method", "scale", "folds")
    }
    result = evaluate_rule(**_common(arguments), **options)
    _introduce(arguments, result.data)
    if arguments.json:
        print(to_json(_rule_json(arguments, result)), end="")
    else:
        _show_rule(arguments, result)
    _notes(arguments, result.notes)
    table = result.recommendations.join(result.data.table, rsuffix=" (data)")
    write_csv(output, table.reset_index(allow_duplicates=True))
    say(f"\nRecommendations: {output}", stderr=arguments.json)


def _show_rule(arguments: Namespace, result: RuleEvaluation) -> None:
    column, (lines, agreement) = result.data.other["treatment"].name, result.description
    source = "estimated" if arguments.propensity is None else "given"
    say(
        f"Chance of {column} = {result.arms[1]}: {result.cross_fit.propensity.mean():.2f} on average ({source})."
    )
    show_rows(
        f"The rule for {column}, in a summary that matches it on {agreement:.0%} of rows",
        [],
        [[line] for line in lines],
    )
    digits = max(0, 4 - len(str(int(abs(result.value.estimate)))))
    rows = [["Follow the rule", interval(*result.value, digits=digits), ""]]
    for arm in result.arms:
        rows.append(
            [
                f"Everyone gets {arm}",
                *(interval(*e[arm], digits=digits) for e in (result.everyone, result.gain)),
            ]
        )
    outcome = "time" if arguments.scale == "identity" else "log time"
    title = f"Mean event-free {outcome} up to the horizon, cross-fitted, with 95% intervals"
    show_rows(title, ["Policy", "Value", "The rule's gain"], rows)


def _rule_json(arguments: Namespace, result: RuleEvaluation) -> dict[str, Any]:
    def by_arm(estimates: dict[str, Estimate]) -> dict[str, Any]:
        return {arm: estimate._asdict() for arm, estimate in estimates.items()}

    chosen = result.recommendations["recommendation"]
    return result.data.describe() | {
        "method": arguments.method,
        "scale": arguments.scale,
        "rule": result.description.lines,
        "rule_agreement": result.description.agreement,
        "recommended": {arm: int((chosen == arm).sum()) for arm in result.arms},
        "value": result.value._asdict(),
        "everyone": by_arm(result.everyone),
        "gain": by_arm(result.gain),
        "weights": result.cross_fit.weights.diagnostics(),
        "notes": result.notes,
    }


def _common(arguments: Namespace) -> dict[str, Any]:
    keys = ("time", "event", "horizon", "event_value", "decimal", "encoding", "seed")
    lists = {key: _names(getattr(arguments, key)) for key in ("covariates", "categorical")}
    return {"data": arguments.file, **lists, **{key: getattr(arguments, key) for key in keys}}


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _output(arguments: Namespace, given: str | None, ending: str) -> Path:
    path = Path(given or f"{Path(arguments.file).stem}-{ending}")
    if path.is_dir() or (path.exists() and Path(arguments.file).exists() and path.samefile(arguments.file)):
        raise InputError(f"Cannot write to {path}: it is a folder, or the data file itself.")
    return path


def _introduce(arguments: Namespace, data: Dataset) -> None:
    why = "" if arguments.horizon else ", the last time that follow-up supports"
    summary = f"{len(data.y)} rows, {data.y['event'].sum()} events. Horizon: {data.horizon:g}{why}."
    say(summary, stderr=arguments.json)


def _notes(arguments: Namespace, notes: list[str]) -> None:
    for note in notes:
        say(f"\n{note}", "yellow", stderr=arguments.json)
