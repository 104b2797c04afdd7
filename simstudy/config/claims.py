"""The shape of a declared claim."""

from typing import Any

from simstudy.config.catalogue import as_list
from simstudy.errors import InputError, check_choice, check_keys

STATISTICS = ("mean", "sd", "bias", "absolute_bias", "coverage")
CRITERIA = ("above", "below", "between")


def check_claims(claims: Any, labels: dict[str, list[str] | None]) -> None:
    """`labels` holds each key that can select results, with its valid values if they are fixed."""
    check_keys("claim", claims, claims)
    for name, claim in claims.items():
        keys = ("statement", "measure", "statistic", "where", "of", "minus", "in_order", *CRITERIA)
        check_keys(f"key (in claim '{name}')", claim, keys)
        check_choice(f"statistic (in claim '{name}')", claim.get("statistic", "mean"), STATISTICS)
        criteria = [key for key in CRITERIA if key in claim]
        if "statement" not in claim or "measure" not in claim or len(criteria) != 1:
            raise InputError(
                f"Claim '{name}' needs a statement, a measure, and one of {', '.join(CRITERIA)}."
            )
        if not all(isinstance(claim.get(key, {}), dict) for key in ("where", "of", "minus")):
            raise InputError(f"In claim '{name}', where, of and minus select results, as in {{method: Cox}}.")
        for key, values in (
            item for part in ("where", "of", "minus") for item in claim.get(part, {}).items()
        ):
            check_choice(f"key (in claim '{name}')", key, labels)
            for value in as_list(values):
                check_choice(f"{key} (in claim '{name}')", value, labels[key] or [value])
        lengths = {
            len(as_list(values)) for part in ("of", "minus") for values in claim.get(part, {}).values()
        }
        if claim.get("in_order") and len(lengths - {1}) > 1:
            raise InputError(f"With in_order, the lists in claim '{name}' must have the same length.")
        try:
            low, high = bounds(claim)
        except (TypeError, ValueError):
            low = high = 0
        if not low < high:
            raise InputError(
                f"In claim '{name}', above and below take a number, and between takes [low, high]."
            )


def bounds(claim: dict[str, Any]) -> tuple[float, float]:
    """The range within which the claim says that its quantity lies."""
    low, high = claim.get("between") or (claim.get("above", "-inf"), claim.get("below", "inf"))
    return float(low), float(high)
