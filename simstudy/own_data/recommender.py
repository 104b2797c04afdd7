"""A rule that speaks in a user's own columns and labels, and its JSON file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, TypeAdapter, ValidationError

from simstudy.errors import InputError
from simstudy.files import check_replaceable, write_text
from simstudy.rules.contrasts import AdditiveContrast, LinearContrast
from simstudy.survival.encoding import Column, Encoding, Label
from simstudy.tables import cells
from simstudy.tables.options import Reading
from simstudy.tables.reading import Source, read_columns

FORMAT = "simstudy rule"
FORMAT_VERSION = 1
MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Recommender:
    """What to give new patients: the learnt rule if tailoring helps, and otherwise one arm for everyone.

    Attributes
    ----------
    arms : (label, label)
    tailoring_helps : bool
    best_arm : 0 or 1
        The index of the arm that did better when given to everyone.
    verdict : str
        The evidence, in words.
    """

    verdict: str
    treatment: Label
    arms: tuple[Label, Label]
    tailoring_helps: bool
    best_arm: Literal[0, 1]
    encoding: Encoding
    contrast: Annotated[LinearContrast | AdditiveContrast, Field(discriminator="kind")]

    def predict(self, data: Source, **reading: Any) -> np.ndarray:
        """The recommended arm for each row. It is None where that depends on a covariate that is missing."""
        return self.choose(self.decision_function(data, **reading))

    def predict_exploratory(self, data: Source, **reading: Any) -> np.ndarray:
        """The arm that the learnt rule would choose, whether or not the data support it."""
        return self.choose_by_score(self.decision_function(data, **reading))

    def decision_function(self, data: Source, **reading: Any) -> np.ndarray:
        """The learnt rule's score, which is positive where it chooses `arms[1]`."""
        options = Reading(**reading)
        return self._scores(self._tidy(read_columns(data, self._names, options), options))

    def recommend(self, data: Source, **reading: Any) -> tuple[pd.DataFrame, list[str]]:
        """The recommendations beside all of the data's own columns, and notes on rows with missing values."""
        options = Reading(**reading)
        raw = read_columns(data, self._names, options, keep_others=True)
        covariates = self._tidy(raw.iloc[:, : len(self._names)], options)
        consequence = "get no recommendation" if self.tailoring_helps else "get no score"
        table = self.tabulate(pd.Series(self._scores(covariates), raw.index))
        return table.join(raw, rsuffix=" (data)"), cells.missing_notes(covariates, consequence)

    def tabulate(self, scores: pd.Series) -> pd.DataFrame:
        table = pd.DataFrame({"recommendation": self.choose(scores.to_numpy()), "score": scores})
        if not self.tailoring_helps:
            table["exploratory_recommendation"] = self.choose_by_score(scores.to_numpy())
        return table

    def choose(self, scores: np.ndarray) -> np.ndarray:
        if self.tailoring_helps:
            return self.choose_by_score(scores)
        return np.full(len(scores), self.arms[self.best_arm], object)

    def choose_by_score(self, scores: np.ndarray) -> np.ndarray:
        choices = np.where(np.isnan(scores), 2, scores > 0)
        return np.array([*self.arms, None], object)[choices]

    @property
    def _names(self) -> list[Any]:
        return [column.name for column in self.encoding.columns]

    def _tidy(self, raw: pd.DataFrame, reading: Reading) -> pd.DataFrame:
        raw = raw.set_axis(self._names, axis=1)
        dashes = [column.name for column in self.encoding.columns if "-" in (column.levels or ())]
        return cells.tidy(raw, reading, dashes)

    def _scores(self, covariates: pd.DataFrame) -> np.ndarray:
        complete = covariates.notna().all(axis=1).to_numpy()
        known = {column.name: _as_fitted(column, covariates[column.name][complete]) for column in self.encoding.columns}
        scores = np.full(len(covariates), np.nan)
        scores[complete] = self.contrast(self.encoding.encode(pd.DataFrame(known)))
        return scores

    def to_json(self) -> str:
        content = _ADAPTER.dump_python(self, mode="json")
        return json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION, **content}, ensure_ascii=False) + "\n"

    def save(self, path: str | Path) -> None:
        """Write the rule as JSON, for `load_rule` and `simstudy recommend`. Only an earlier rule is replaced."""
        check_replaceable(Path(path), is_rule_file)
        write_text(Path(path), self.to_json())


_ADAPTER = TypeAdapter(Recommender)


def _as_fitted(column: Column, values: pd.Series) -> pd.Series:
    """Numbers, or labels spelt as in the fitted data."""
    if column.levels is None:
        return pd.Series(cells.require_numbers(values), values.index)
    spellings = {cells.label_key(str(level)): level for level in column.levels}
    return cells.labels(values).map(lambda label: spellings.get(cells.label_key(label), label))


def is_rule_file(start: bytes) -> bool:
    return FORMAT.encode() in start[:100]


def load_rule(path: str | Path) -> Recommender:
    """Read a rule that `simstudy rule --save` wrote. The file holds only numbers and labels, and runs no code.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    Recommender
        Its `predict` takes a DataFrame or a file with the covariates of the fit.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("cox_aft").sample(300)
    >>> simstudy.evaluate_rule(data, "time", "event", "a", ["x1", "x2"], method="Cox").rule.save("rule.json")
    >>> len(load_rule("rule.json").predict(data))
    300
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        content = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path} is not a rule that `simstudy rule --save` wrote.")
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {content.get('format_version')}, but this simstudy reads version "
            f"{FORMAT_VERSION}. Upgrade simstudy."
        )
    try:
        rule = _ADAPTER.validate_python(content)
        if not np.isfinite(rule.contrast(np.zeros((1, len(rule.encoding.terms))))).all():
            raise ValueError("it holds a value that is not finite")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    except (ValueError, IndexError) as error:
        raise InputError(f"{path} is damaged: its parts do not fit together ({error}).") from None
    return rule
