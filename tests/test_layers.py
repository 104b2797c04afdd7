"""The engine and the report take the names of papers, measures and methods from configs. lint-imports holds the layers."""

import ast
from pathlib import Path

import pytest

from simstudy.config.catalogue import built_in

PACKAGE = Path(__file__).parents[1] / "simstudy"
MEASURES = {"regret", "r2", "l2", "r2_sh", "r2_sph", "c_index", "brier", "log_hr", "misfit", "weight_mean"}


@pytest.mark.parametrize("layer", ["engine", "report"])
def test_no_paper_measure_or_method_is_named(layer):
    names = MEASURES | {name for group in ("paper", "study", "figure", "method") for name in built_in(group)}
    nodes = (node for path in (PACKAGE / layer).rglob("*.py") for node in ast.walk(ast.parse(path.read_text())))
    assert not names & {node.value for node in nodes if isinstance(node, ast.Constant)}
