"""A study's tables as text for people: in the terminal, the page, Markdown and LaTeX."""

import math
import re

import pandas as pd

from simstudy.engine.results import Results
from simstudy.report.labels import key_name, measure_name, value_name, varying_keys

_SUPPORTING = re.compile(r"weight_.*|.*_(se|lower|upper)")
_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "²": r"\textsuperscript{2}",
    "–": "--",
    "−": "$-$",
    **{c: f"$\\{name}$" for c, name in zip("βνρστ±", ("beta", "nu", "rho", "sigma", "tau", "pm"))},
}


def main_measures(results: Results, most: int = 3) -> list[str]:
    """The primary measure and the first few others, without diagnostics and other coefficients."""
    others = (
        m
        for m in results.summary()["measure"]
        if not _SUPPORTING.fullmatch(m) and not m.startswith("log_hr_")
    )
    return list(dict.fromkeys([results.primary, *others]))[:most]


def with_error(mean: float, error: float) -> str:
    """Rounded so that the standard error, in brackets, shows two digits."""
    if mean != mean:
        return "–"
    if not error > 0 or not max(abs(mean), error) < 1e7:
        return f"{mean:.4g}"
    digits = min(max(1 - math.floor(math.log10(error)), 0), 5 if abs(mean) > 1e-3 else 7)
    return f"{mean:.{digits}f} ({error:.{digits}f})"


def _cell_columns(results: Results, rows: pd.DataFrame, *more: str) -> dict[str, list[str]]:
    keys = [*varying_keys(results), *more]
    return {
        key_name(key).replace("scenario", "Scenario"): [value_name(key, v) for v in rows[key]] for key in keys
    }


def overview(results: Results) -> pd.DataFrame:
    """One row for each cell and method, with the main measures side by side."""
    summary, measures, lines = results.summary(), main_measures(results), []
    groups = summary.groupby([*results.keys, "method"], dropna=False, sort=False).indices.values()
    records = summary.to_dict("records")
    for indices in groups:
        rows = {records[i]["measure"]: records[i] for i in indices}
        first = rows.get(results.primary, records[indices[0]])
        line = {measure_name(m): with_error(rows[m]["mean"], rows[m]["mcse"]) for m in measures if m in rows}
        line |= {"Censored": f"{first['achieved_censoring']:.1%}", "Runs": str(first["replicates"])}
        lines.append(line | {"Failed": str(first["failed"]), "Flagged": str(first["flagged"])})
    columns = [*map(measure_name, measures), "Censored", "Runs", "Failed", "Flagged"]
    labels = pd.DataFrame(_cell_columns(results, summary.iloc[[indices[0] for indices in groups]], "method"))
    return pd.concat([labels, pd.DataFrame(lines, columns=columns).fillna("–")], axis=1)


def estimates(results: Results) -> pd.DataFrame:
    """Bias, RMSE and coverage of the measures whose truth is known: the primary one, if its truth is."""
    summary = results.summary()
    rows = summary[summary["truth"].notna() & (summary["measure"] != "value")]
    if results.primary in set(rows["measure"]) - {"r2"}:
        rows = rows[rows["measure"] == results.primary]
    columns = {
        "Measure": list(map(measure_name, rows["measure"])),
        "Truth": [f"{t:.4g}" for t in rows["truth"]],
    }
    for title, name, error in (
        ("Bias", "bias", "mcse"),
        ("RMSE", "rmse", "rmse_mcse"),
        ("Coverage", "coverage", "coverage_mcse"),
    ):
        if rows[name].notna().any():
            columns[title] = list(map(with_error, rows[name], rows[error]))
    return pd.DataFrame(_cell_columns(results, rows, "method") | columns)


def differences(results: Results) -> pd.DataFrame:
    """Each method less the study's first."""
    rows = results.differences()
    rows = rows[rows["method"] == next(iter(results.study["methods"]))]
    names = [f"{versus} minus {method}" for method, versus in zip(rows["method"], rows["versus"])]
    gaps = list(map(with_error, -rows["mean"], rows["mcse"]))
    return pd.DataFrame(
        _cell_columns(results, rows) | {"Methods": names, measure_name(results.primary): gaps}
    )


def weights(results: Results) -> pd.DataFrame:
    summary = results.summary()
    titles = {"weight_mean": "Mean Δ/G", "weight_ess": "Effective n", "weight_floored": "Rows at the floor"}
    parts = {title: summary[summary["measure"] == name] for name, title in titles.items()}
    if len({len(part) for part in parts.values()}) > 1:
        return pd.DataFrame()
    columns = {title: [f"{mean:.3g}" for mean in part["mean"]] for title, part in parts.items()}
    return pd.DataFrame(_cell_columns(results, parts["Mean Δ/G"], "method") | columns)


def problems(results: Results) -> pd.DataFrame:
    """Failures, then flags, totalled over cells."""
    totals = results.problems().groupby(["status", "method", "reason"], as_index=False)["count"].sum()
    totals = totals.sort_values(["status", "count"], ascending=[True, False], kind="stable")
    return totals[["method", "status", "reason", "count"]].astype(str).rename(columns=str.capitalize)


def truth(results: Results) -> pd.DataFrame:
    table = results.truth().dropna(axis=1, how="all")
    columns = {
        key_name(key): [value_name(key, float(f"{v:.4g}") if isinstance(v, float) else v) for v in table[key]]
        for key in table
    }
    return pd.DataFrame(columns)


def verdicts(claims: pd.DataFrame) -> pd.DataFrame:
    rows = [
        [c.study, c.claim + " *" * bool(c.assumed), c.verdict, interval(c.estimate, c.lower, c.upper)]
        for c in claims.itertuples()
    ]
    return pd.DataFrame(rows, columns=["Study", "Claim", "Verdict", "Estimate (95% interval)"])


def interval(estimate: float, lower: float, upper: float, *, digits: int = 4) -> str:
    if estimate != estimate:
        return "–"
    return f"{estimate:.{digits}f}" + (f" ({lower:.{digits}f}, {upper:.{digits}f})" if lower == lower else "")


def to_markdown(table: pd.DataFrame) -> str:
    def line(cells: list[str]) -> str:
        escaped = (re.sub(r"([\\`*_\[\]|$~])", r"\\\1", " ".join(cell.split())) for cell in cells)
        return (
            "| "
            + " | ".join(c.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") for c in escaped)
            + " |\n"
        )

    return (
        line(list(table)) + "|" + "---|" * table.shape[1] + "\n" + "".join(map(line, table.values.tolist()))
    )


def to_latex(table: pd.DataFrame) -> str:
    def line(cells: list[str]) -> str:
        return (
            " & ".join("".join(_LATEX.get(c, c) for c in " ".join(cell.split())) for cell in cells)
            + " \\\\\n"
        )

    body = "".join(map(line, table.values.tolist()))
    head = f"\\begin{{tabular}}{{{'l' * table.shape[1]}}}\n\\hline\n{line(list(table))}\\hline\n"
    return f"{head}{body}\\hline\n\\end{{tabular}}\n"
