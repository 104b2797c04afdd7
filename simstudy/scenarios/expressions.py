"""Arithmetic on named columns. An expression is parsed and interpreted, never executed, so it cannot run code."""

import ast
import keyword
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from simstudy.errors import InputError, check_choice

MAX_LENGTH = 100_000
MAX_TERMS = 1_000
CONSTANTS = {"pi": np.pi}
FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    **{
        name: (getattr(np, name), 1)
        for name in ("abs", "ceil", "cos", "exp", "floor", "log", "sign", "sin", "sqrt", "tanh")
    },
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

# Python's other keywords, such as lambda, are ordinary names here. They are parsed with a mark at their end.
_KEYWORDS = "|".join(sorted(set(keyword.kwlist) - {"and", "or", "not", "in", "is", "if", "else", "True", "False"}))
_TEXT_OR_KEYWORD = re.compile(rf"""('[^']*'|"[^"]*")|\b({_KEYWORDS})\b""")
_KEYWORD_MARK = "__keyword"

Values = Mapping[str, Any]


class Comparison(NamedTuple):
    """A name compared with something: a number, a text, or None for anything else."""

    name: str
    other: float | str | None
    ordered: bool  # by < or >, and not by == or !=


class Expression:
    """A number or a formula such as `0.5 * sin(pi * x1) + (stage == 'III')`. A true comparison counts as 1."""

    def __init__(self, source: str | float) -> None:
        self.text = str(source).strip()
        self.names: set[str] = set()
        self.smooth_names: set[str] = set()  # those that appear outside comparisons
        self.comparisons: list[Comparison] = []
        self.switches: list[str] = []  # formulas at whose zeros this one may jump or bend
        if len(self.text) > MAX_LENGTH:
            raise InputError(f"An expression may have at most {MAX_LENGTH:,} characters.")
        try:
            marked = _TEXT_OR_KEYWORD.sub(lambda found: found[1] or found[2] + _KEYWORD_MARK, self.text)
            self._evaluate = self._compile(ast.parse(" ".join(marked.split()), mode="eval").body)
        except (SyntaxError, RecursionError, MemoryError, OverflowError) as error:
            raise InputError(f"Cannot read the expression '{self.text}': {getattr(error, 'msg', error)}.") from None

    def __call__(self, values: Values) -> Any:
        try:
            with np.errstate(all="ignore"):
                return self._evaluate(values)
        except TypeError:
            raise InputError(
                f"The expression '{self.text}' does arithmetic on text. Compare a category, as in (stage == 'II')."
            ) from None

    def checked(self, known: Iterable[str], levels: Mapping[str, list[Any]] | None = None) -> "Expression":
        """Refuse an unknown name, and a comparison with a category that could not mean what it says."""
        for name in sorted(self.names):
            check_choice(f"name (in '{self.text}')", name, known)
        for name, other, ordered in self.comparisons:
            self._check_comparison(name, other, ordered, (levels or {}).get(name, []))
        return self

    def _check_comparison(self, name: str, other: Any, ordered: bool, levels: list[Any]) -> None:
        is_text = bool(levels) and isinstance(levels[0], str)
        if is_text and ordered:
            raise InputError(
                f"In '{self.text}', the levels of {name} are text, and have no order. "
                f"Name each, as in ({name} == {levels[-2]!r} or {name} == {levels[-1]!r})."
            )
        if is_text and not isinstance(other, str):
            raise InputError(
                f"In '{self.text}', compare {name} with a level in quotes, as in ({name} == {levels[-1]!r})."
            )
        if isinstance(other, str) and not is_text:
            raise InputError(f"In '{self.text}', {name} is a number, but is compared with the text {other!r}.")
        if levels and other is not None and not ordered:
            check_choice(f"level of {name} (in '{self.text}')", other, levels)

    def _compile(self, node: ast.expr) -> Callable[[Values], Any]:
        match node:
            case ast.Constant(value=int() | float() | str() as value):
                constant = value if isinstance(value, str) else np.float64(value)
                return lambda values: constant
            case ast.Name(id=name) if name in CONSTANTS:
                return lambda values: values.get(name, CONSTANTS[name])
            case ast.Name(id=name):
                name = name.removesuffix(_KEYWORD_MARK)
                self.names.add(name)
                self.smooth_names.add(name)
                return lambda values: values[name]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return self._apply(np.negative if isinstance(sign, ast.USub) else np.positive, operand)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._test(np.logical_not, operand)
            case ast.BinOp(op=ast.BitXor()):
                raise InputError(f"In '{self.text}', write a power as ** rather than ^.")
            case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
                return self._chain(node)
            case ast.BoolOp(op=op, values=[first, *rest]):
                return self._test(_TESTS[type(op)], first, ast.BoolOp(op, rest) if rest[1:] else rest[0])
            case ast.BinOp(left, op, right) if type(op) in _TESTS:
                return self._test(_TESTS[type(op)], left, right)
            case ast.Compare(left, [op], [right]) if type(op) in _TESTS:
                self._note_comparison(left, op, right)
                smooth_names = set(self.smooth_names)
                comparison = self._test(_TESTS[type(op)], left, right)
                self.smooth_names = smooth_names
                return comparison
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                check_choice(f"function (in '{self.text}')", name, FUNCTIONS)
                function, count = FUNCTIONS[name]
                if len(arguments) != count:
                    raise InputError(f"In '{self.text}', {name} takes {count} argument(s).")
                if name in ("floor", "ceil"):
                    self.switches.append(f"sin(pi * ({ast.unparse(arguments[0])}))")
                if name in ("abs", "sign", "min", "max"):
                    self.switches.append(" - ".join(f"({ast.unparse(argument)})" for argument in arguments))
                return self._apply(function, *arguments)
        raise InputError(
            f"In the expression '{self.text}', '{ast.unparse(node)}' is not allowed. "
            f"Use numbers, names, + - * / **, single comparisons, and, or, not, and {', '.join(FUNCTIONS)}."
        )

    def _chain(self, node: ast.expr) -> Callable[[Values], Any]:
        """A run of arithmetic from left to right, in a loop so that a sum may have any number of terms."""
        steps = []
        while isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
            steps.append((_ARITHMETIC[type(node.op)], self._compile(node.right)))
            node = node.left
        first = self._compile(node)

        def evaluate(values: Values) -> Any:
            result = first(values)
            for operation, operand in reversed(steps):
                result = operation(result, operand(values))
            return result

        return evaluate

    def _note_comparison(self, left: ast.expr, op: ast.AST, right: ast.expr) -> None:
        ordered = not isinstance(op, ast.Eq | ast.NotEq)
        if ordered:
            self.switches.append(f"({ast.unparse(left)}) - ({ast.unparse(right)})")
        for side, other in ((left, right), (right, left)):
            if isinstance(side, ast.Name):
                constant: Any = other.value if isinstance(other, ast.Constant) else None
                self.comparisons.append(Comparison(side.id.removesuffix(_KEYWORD_MARK), constant, ordered))

    def _apply(self, function: Callable[..., Any], *nodes: ast.expr) -> Callable[[Values], Any]:
        parts = [self._compile(node) for node in nodes]
        return lambda values: function(*[part(values) for part in parts])

    def _test(self, function: Any, *nodes: ast.expr) -> Callable[[Values], Any]:
        return self._apply(lambda *arguments: np.float64(1) * function(*arguments), *nodes)


def number(source: Any, parameters: Values) -> float:
    """A number, or an expression in the scenario's parameters."""
    value = Expression(source).checked(parameters)(parameters)
    if isinstance(value, str) or not np.isfinite(value):
        raise InputError(f"'{source}' is not a finite number.")
    return float(value)


def whole_number(name: str, source: Any, parameters: Values) -> int:
    value = number(source, parameters)
    if value < 1 or abs(value - round(value)) > 1e-9:
        raise InputError(f"{name} must be a positive whole number, not {value:g}.")
    return round(value)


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
