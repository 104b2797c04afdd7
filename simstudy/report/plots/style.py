"""The look of every figure."""

import re
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from simstudy.report.formatting import MARK

# Okabe and Ito's palette, which stays distinct with colour blindness. Black is kept for the truth.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
MARKERS = "os^Dv"
TRUTH: dict[str, Any] = {"color": "black", "linewidth": 0.9, "linestyle": "--"}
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
    "figure.labelsize": 9,
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.hashsalt": MARK,
    "text.usetex": False,
}
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": MARK}, "pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"Creator": MARK, "CreationDate": None}},
    "svg": {"metadata": {"Creator": MARK, "Date": None}},
    "eps": {"metadata": {"Creator": MARK}},
    "tiff": {"pil_kwargs": {"software": MARK, "compression": "tiff_lzw"}},
}


def literal(text: str) -> str:
    """Users' dollar signs stay dollar signs. Only a subscript on R², as in R²_SH, becomes mathematics."""
    return re.sub(r"R²_([A-Z]+)", r"$\\mathrm{R}^2_\\mathrm{\1}$", text.replace("$", r"\$"))


def series_style(index: int, colour: str | None = None) -> dict[str, Any]:
    return {
        "color": colour or COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 3.5,
        "markeredgewidth": 0.7,
        "linewidth": 1.1,
    }


def render(figure: Figure, suffix: str, dpi: int = 200) -> bytes:
    """A picture file's bytes."""
    buffer = BytesIO()
    with mpl.rc_context(RC):
        figure.savefig(buffer, format=suffix, dpi=dpi, **_SAVING[suffix])
    figure.set_layout_engine("none")  # another format can keep this layout
    return buffer.getvalue()
