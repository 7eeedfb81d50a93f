"""What all pictures share: their style, and how they reach a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

lazy from matplotlib import style
lazy from matplotlib.figure import Figure

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, writing

_FORMATS = ("svg", "png", "pdf")
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DOTS_PER_INCH = 130
_LONGEST_SIDE_IN_DOTS = 60_000
_STYLE = {
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "svg.fonttype": "none",  # text can be searched and edited
    "svg.hashsalt": "protlog",
    "font.size": 9,
}


def picture_format(path: FilePath) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(f"end the picture's name in one of .{', .'.join(_FORMATS)}.", path)
    return suffix


@contextmanager
def picture(path: FilePath, width: float, height: float) -> Iterator[Figure]:
    """An empty figure of this size in inches, which is saved once it is drawn."""
    suffix, image = picture_format(path), BytesIO()
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=(width, height))
        yield figure
        dots = min(_DOTS_PER_INCH, _LONGEST_SIDE_IN_DOTS / max(width, height))
        figure.savefig(image, format=suffix, dpi=dots, metadata=_UNDATED.get(suffix))
    with writing(path) as out:
        out.buffer.write(image.getvalue())
