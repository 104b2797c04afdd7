"""How a user's table is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from simstudy.errors import InputError, check_choice

DATE_ORDERS = ("ymd", "dmy", "mdy")


@dataclass(frozen=True)
class Reading:
    """What a file may leave open. Each field is also an option of the commands."""

    decimal: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    date_order: str | None = None
    missing: Sequence[str] | None = None  # the cells that mean "missing", in place of the usual ones

    def __post_init__(self) -> None:
        check_choice("decimal mark", self.decimal or ".", (".", ","))
        check_choice("date order", self.date_order or "ymd", DATE_ORDERS)


def check_count(name: str, value: int, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
