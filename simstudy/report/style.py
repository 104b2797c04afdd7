"""The look of every figure."""

import re
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct with colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
_MARK = "Drawn by simstudy"
MARKERS = "os^Dv"
LINES = ("-", "--", "-.")
TRUTH: dict[str, Any] = {"color": "#D55E00", "linewidth": 0.9}
RC: Any = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#EBEBEB",
    "legend.frameon": False,
    "figure.titlesize": 10.5,
    "figure.titleweight": "bold",
    "pdf.fonttype": 42,
    "text.usetex": False,
}


def literal(text: str) -> str:
    """Users' dollar signs stay dollar signs. Only our own R²_SH and its kin become mathematics."""
    ours = re.fullmatch(r"R²_(SH|SPH|NP)", text)
    return rf"$\mathrm{{R}}^2_\mathrm{{{ours[1]}}}$" if ours else text.replace("$", r"\$")


def series_style(index: int) -> dict[str, Any]:
    colour, line = COLOURS[index % len(COLOURS)], LINES[index % len(LINES)]
    return {
        "color": colour,
        "linestyle": line,
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 3.5,
        "fillstyle": "none",
        "markeredgewidth": 0.7,
        "linewidth": 1.1,
    }


def is_own_picture(content: bytes) -> bool:
    return _MARK.encode() in content


def render(figure: Figure, suffix: str, dpi: int = 200) -> bytes:
    """A PNG or PDF file's bytes, which do not depend on the date."""
    buffer = BytesIO()
    with mpl.rc_context(RC):
        metadata = {"CreationDate": None, "Creator": _MARK} if suffix == "pdf" else {"Software": _MARK}
        figure.savefig(buffer, format=suffix, dpi=dpi, metadata=metadata)
    figure.set_layout_engine("none")  # another format can keep this layout
    return buffer.getvalue()
