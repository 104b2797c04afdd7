"""Arithmetic on named columns. An expression is parsed and interpreted, never executed, so it cannot run code."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from simstudy.errors import InputError, check_choice

MAX_LENGTH = 10_000
MAX_TERMS = 1_000
CONSTANTS = {"pi": np.pi}
FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    **{name: (getattr(np, name), 1) for name in ("abs", "cos", "exp", "log", "sign", "sin", "sqrt", "tanh")},
    "expit": (special.expit, 1),
    "logit": (special.logit, 1),
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
    "where": (np.where, 3),
}
_ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_TESTS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.And: np.logical_and,
    ast.BitAnd: np.logical_and,
    ast.Or: np.logical_or,
    ast.BitOr: np.logical_or,
}
_RANGE = re.compile(r"\b([A-Za-z_]+)(\d+)\.\.\1(\d+)\b")

Values = Mapping[str, Any]


class Expression:
    """A number or a formula such as `0.5 * sin(pi * x1) + (stage == 'III')`. A true comparison counts as 1."""

    def __init__(self, source: str | float) -> None:
        self.text = str(source).strip()
        self.names: set[str] = set()
        self.levels: set[tuple[str, str]] = set()  # the (name, text) pairs that it compares
        if len(self.text) > MAX_LENGTH:
            raise InputError(f"An expression may have at most {MAX_LENGTH:,} characters.")
        try:
            self._evaluate = self._compile(ast.parse(" ".join(self.text.split()), mode="eval").body)
        except (SyntaxError, RecursionError, MemoryError, OverflowError) as error:
            raise InputError(
                f"Cannot read the expression '{self.text}': {getattr(error, 'msg', error)}."
            ) from None

    def __call__(self, values: Values) -> Any:
        try:
            with np.errstate(all="ignore"):
                return self._evaluate(values)
        except TypeError:
            raise InputError(
                f"The expression '{self.text}' does arithmetic on text. Compare a category, as in (stage == 'II')."
            ) from None

    def check_names(self, known: Iterable[str]) -> None:
        for name in sorted(self.names):
            check_choice(f"name (in '{self.text}')", name, known)

    def _compile(self, node: ast.expr) -> Callable[[Values], Any]:
        match node:
            case ast.Constant(value=int() | float() | str() as value):
                constant = value if isinstance(value, str) else np.float64(value)
                return lambda values: constant
            case ast.Name(id=name) if name in CONSTANTS:
                return lambda values: CONSTANTS[name]
            case ast.Name(id=name):
                self.names.add(name)
                return lambda values: values[name]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return self._apply(np.negative if isinstance(sign, ast.USub) else np.positive, operand)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._test(np.logical_not, operand)
            case ast.BinOp(op=ast.BitXor()):
                raise InputError(f"In '{self.text}', write a power as ** rather than ^.")
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                return self._apply(_ARITHMETIC[type(op)], left, right)
            case ast.BoolOp(op=op, values=[first, *rest]):
                return self._test(_TESTS[type(op)], first, ast.BoolOp(op, rest) if rest[1:] else rest[0])
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _TESTS:
                if (
                    isinstance(left, ast.Name)
                    and isinstance(right, ast.Constant)
                    and isinstance(right.value, str)
                ):
                    self.levels.add((left.id, right.value))
                return self._test(_TESTS[type(op)], left, right)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                check_choice(f"function (in '{self.text}')", name, FUNCTIONS)
                function, count = FUNCTIONS[name]
                if len(arguments) != count:
                    raise InputError(f"In '{self.text}', {name} takes {count} argument(s).")
                return self._apply(function, *arguments)
        raise InputError(
            f"In the expression '{self.text}', '{ast.unparse(node)}' is not allowed. "
            f"Use numbers, names, + - * / **, single comparisons, and, or, not, and {', '.join(FUNCTIONS)}."
        )

    def _apply(self, function: Callable[..., Any], *nodes: ast.expr) -> Callable[[Values], Any]:
        parts = [self._compile(node) for node in nodes]
        return lambda values: function(*[part(values) for part in parts])

    def _test(self, function: Any, *nodes: ast.expr) -> Callable[[Values], Any]:
        return self._apply(lambda *arguments: np.float64(1) * function(*arguments), *nodes)


def parse_terms(terms: Iterable[str]) -> tuple[Expression, ...]:
    """A model's terms, where `a * x1..x3` stands for `a * x1`, `a * x2` and `a * x3`."""
    return _parse_terms(tuple(map(str, terms)))


@lru_cache(256)
def _parse_terms(terms: tuple[str, ...]) -> tuple[Expression, ...]:
    texts: list[str] = []
    for term in terms:
        found = _RANGE.search(term)
        numbers = range(int(found[2]), int(found[3]) + 1) if found else range(1)
        if not numbers or len(texts) + len(numbers) > MAX_TERMS:
            raise InputError(f"A range must ascend, and a model has at most {MAX_TERMS:,} terms: '{term}'.")
        texts += [term.replace(found[0], f"{found[1]}{k}") if found else term for k in numbers]
    return tuple(map(Expression, texts))
