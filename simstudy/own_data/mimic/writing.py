"""The files of a mimic: its scenario, and a study to start from."""

import os
from pathlib import Path
from typing import Any

import yaml

from simstudy.own_data.dataset import Dataset, two_arms
from simstudy.own_data.mimic.formulas import Terms, literal

_COMMENTS = {
    "parameters": "The log hazard ratio of {second} (treated = 1) against {first}. Set or sweep it: effect=0,-0.3.",
    "resample": "Covariates are drawn from the rows of this file, which is never copied into results.",
    "treatment": "The chance of {second}.",
    "survival": "A baseline curve through these points, where a time that is given twice makes a jump.",
    "censoring": "Likewise. To have another rate, run with censoring=0.3, say.",
    "horizon": "The longest follow-up in the data.",
}


def resample_config(
    file: Path, folder: Path, dataset: Dataset, terms: Terms, reading: dict[str, Any]
) -> dict[str, Any]:
    """It names the file from the scenario's folder, and reads it as the mimic did."""
    is_renamed = any(name != own for name, own in terms.names.items())
    columns = {name: literal(own) for name, own in terms.names.items()}
    config = {
        "file": literal(Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()),
        "columns": columns if is_renamed else list(columns),
        "categorical": [name for name, column in zip(terms.names, dataset.encoding.columns) if column.levels],
        "complete_only": bool(dataset.table[list(dataset.covariates)].isna().any(axis=None)),
        **reading,
    }
    return {key: value for key, value in config.items() if value}


def scenario_text(config: dict[str, Any], dataset: Dataset) -> str:
    first, second = two_arms(dataset.other["treatment"])[0] if "treatment" in dataset.other else ("", "")
    blocks = []
    for key, value in config.items():
        comment = f"# {_COMMENTS[key].format(first=ascii(first), second=ascii(second))}\n" if key in _COMMENTS else ""
        blocks.append(comment + _yaml({key: value}))
    return "".join(blocks)


def study_text(name: str, config: dict[str, Any], rows: int) -> str:
    study: dict[str, Any] = {"name": literal(name), "scenarios": ["scenario.yaml"], "n": rows, "replicates": 200}
    if "treatment" in config:
        adjusted = {"Adjusted": {"defaults": ["CoxPH"], "measures": ["log_hr"]}} if "resample" in config else {}
        study |= {
            "aims": "Compare analyses of the treatment effect, with no effect and with the one in the data.",
            "sweep": {"effect": list(dict.fromkeys([0, config["parameters"]["effect"]]))},
            "primary": "log_hr_treated",
            "methods": {
                **adjusted,
                "Unadjusted": {"defaults": ["CoxPH"], "terms": ["treated"], "measures": ["log_hr"]},
                "LogRank": "LogRank",
            },
        }
    else:
        study |= {"aims": "Compare how well models predict new subjects.", "methods": ["CoxPH", "Weibull"]}
    return "# Run it with `simstudy run study.yaml`. Override any key, as in `n=200,800`.\n" + _yaml(study)


class _Dumper(yaml.SafeDumper):
    """Keys go one to a line, and a list's values on as few lines as they fit."""

    def represent_list(self, data: Any) -> Any:
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)


_Dumper.add_representer(list, _Dumper.represent_list)


def _yaml(config: dict[str, Any]) -> str:
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=False, width=110)
