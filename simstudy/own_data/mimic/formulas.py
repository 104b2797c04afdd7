"""A data set's covariates as the names and terms of a scenario's formulas."""

import keyword
import math
import re
import unicodedata
from typing import NamedTuple

import numpy as np

from simstudy.own_data.dataset import Dataset
from simstudy.scenarios.expressions import FUNCTIONS
from simstudy.scenarios.population import RESERVED

_TAKEN = (*RESERVED, *FUNCTIONS, "t", "n", "effect", "arm", "cluster", "entry", "cause")


class Terms(NamedTuple):
    names: dict[str, str]  # in the scenario, and in the file
    texts: list[str]
    matrix: np.ndarray  # numbers are centred, as the texts say

    def formula(self, coef: np.ndarray, *more: str) -> str:
        parts = [f"{value:.4g} * {text}" for value, text in zip(coef, self.texts) if value]
        return " + ".join([*more, *parts]).replace("+ -", "- ") or "0"


def rounded(coef: np.ndarray) -> np.ndarray:
    """As a formula prints them."""
    return np.array([float(f"{value:.4g}") for value in coef])


def terms_of(dataset: Dataset) -> Terms:
    names: dict[str, str] = {}
    texts = []
    centres = []
    for column in dataset.encoding.columns:
        name = _plain_name(str(column.name), list(names))
        names[name] = str(column.name)
        if column.levels is None:
            values = dataset.covariates[column.name]
            centre = round(values.mean(), 1 - math.floor(math.log10(values.std() or 1)))
            texts.append(f"({name} - {centre:.15g})".replace("- -", "+ ") if centre else name)
            centres.append(centre)
        else:
            texts += [f"({name} == {literal(repr(level))})" for level in column.levels[1:]]
            centres += [0.0] * len(column.levels[1:])
    return Terms(names, texts, dataset.X.to_numpy() - centres)


def literal(text: str) -> str:
    """So that a config does not read it as an interpolation."""
    return text.replace("${", r"\${")


def _plain_name(name: str, others: list[str]) -> str:
    plain = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name)).strip("_")
    plain = plain if plain.isidentifier() else f"x_{plain}"
    while plain in (*_TAKEN, *others) or keyword.iskeyword(plain):
        plain += "_"
    return plain
