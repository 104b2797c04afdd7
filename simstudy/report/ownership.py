"""Telling simstudy's own outputs, which may be replaced, from a user's files of the same name."""

import json
import re
from contextlib import suppress
from pathlib import Path

from simstudy.files import check_replaceable
from simstudy.report.formatting import MARK

_CSV_HEADERS = re.compile(
    rb"scenario,.*(achieved_censoring|versus,measure|first_replicate|rho2)|claim,study,verdict,"
    rb"|study,claim,alternative,|(.*,)?method,n,lower,upper,"
)
_FORMAT_1_PAGE = (
    b"""content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">\n<link rel="icon" href="data:,">"""
)


def is_own(content: bytes) -> bool:
    return MARK.encode() in content or _FORMAT_1_PAGE in content or bool(_CSV_HEADERS.match(content))


def check_own(path: Path) -> None:
    """Refuse to go on if this file exists and is not one of ours."""
    if path.exists() and not _listed_by_format_1(path):
        check_replaceable(path, is_own)


def _listed_by_format_1(path: Path) -> bool:
    """Its pictures and exports had no mark, but were listed in hidden files beside them."""
    for stamp in path.parent.glob(".*.json") if path.suffix in (".png", ".pdf", ".md", ".tex") else ():
        with suppress(ValueError, OSError, KeyError, TypeError):
            if path.name in json.loads(stamp.read_bytes())["files"]:
                return True
    return False
