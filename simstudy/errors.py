"""Errors whose message is meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Data, a config or an option that cannot be used. The message says why.

    Examples
    --------
    >>> import simstudy
    >>> try:
    ...     simstudy.load_scenario("weibull", censoring=25)
    ... except InputError as error:
    ...     print(str(error).split(". ")[-1])
    For 25%, write 0.25.
    """


class UnknownNameError(InputError):
    """A name that is not among the valid ones. The message gives the nearest."""

    @classmethod
    def among(cls, kind: str, name: object, choices: Iterable[object]) -> "UnknownNameError":
        known = {str(choice).lower(): str(choice) for choice in choices}
        nearest = get_close_matches(str(name).lower(), known, n=1, cutoff=0.5)
        hint = f" Did you mean '{known[nearest[0]]}'?" if nearest else ""
        listed = ", ".join(list(known.values())[:40]) + (", …" if len(known) > 40 else "")
        return cls(f"Unknown {kind} '{name}'.{hint} Choices: {listed or 'none'}.")


def check_choice(kind: str, name: object, choices: Iterable[object]) -> None:
    choices = list(choices)
    if name not in choices:
        raise UnknownNameError.among(kind, name, choices)


def check_keys(kind: str, mapping: object, choices: Iterable[object]) -> None:
    choices = list(choices)
    if not isinstance(mapping, dict):
        raise InputError(f"Expected {kind}s with their values (key: value), but got {mapping!r}.")
    for key in mapping:
        check_choice(kind, key, choices)


class RunError(RuntimeError):
    """A run that could not finish, or in which a method never worked. What it computed is stored."""


class FitTimeout(BaseException):
    """Raised inside a fit that has run out of time. A method's own `except Exception` cannot swallow it."""
