"""Drawing outlines of trees: a failed test leads straight down, and a passed one to the right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import wrap
from typing import NamedTuple

lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import LineCollection, PolyCollection

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath
from protlog.report.figures import picture
from protlog.report.tree_outline import Leaf, Outline

# Lengths are in points. The font has a fixed width, so a box's size follows from its text.
_FONT_SIZE, _CHARACTER, _LINE, _PADDING = 8, 4.82, 10.0, 4
_GAP, _INDENT, _ARROW, _STEM, _MARGIN = 14.0, 44.0, 30.0, 10.0, 12.0
_CHARACTERS_PER_LINE = 64
_MOST_LINES = 1500
_TEST, _CALL, _NO_CALL, _EDGE = "#e3edf7", "#dff0d8", "#f2f2f2", "#555555"

Point = tuple[float, float]


class _Box(NamedTuple):
    left: float
    top: float
    lines: list[str]
    colour: str

    @property
    def right(self) -> float:
        return self.left + _CHARACTER * max(map(len, self.lines), default=0) + 2 * _PADDING

    @property
    def bottom(self) -> float:
        return self.top + _LINE * len(self.lines) + 2 * _PADDING

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        return [(left, top), (right, top), (right, bottom), (left, bottom)]


@dataclass
class _Layout:
    boxes: list[_Box] = field(default_factory=list)
    titles: list[_Box] = field(default_factory=list)
    edges: list[tuple[str, Point, list[Point]]] = field(default_factory=list)
    """Each has a word, that word's place, and a path."""
    bottom: float = 0

    def add(self, outline: Outline) -> None:
        self.titles.append(_Box(_MARGIN, self.bottom + _GAP, _wrapped(outline.title), ""))
        top = self.titles[-1].bottom
        above: list[_Box] = []  # the latest test at each indent
        for indent, test, meaning, leaf, _ in outline.lines:
            left = _MARGIN + _INDENT * indent
            row = [_Box(left, top, _wrapped(test, meaning), _TEST)] if test else []
            if leaf:
                row.append(_leaf_box(row[0].right + _ARROW if row else left, top, leaf))
            level = top + _PADDING + _LINE / 2
            if indent < len(above):
                start = (left + _STEM, above[indent].bottom)
                self.edges.append(("no", (start[0] + 3, start[1] + 10), [start, (start[0], top)]))
            elif above:
                stem, start_y = left - _STEM, above[-1].bottom
                path = [(stem, start_y), (stem, level), (left, level)]
                self.edges.append(("yes", (stem + 3, start_y + 10), path))
            if len(row) == 2:
                path = [(row[0].right, level), (row[1].left, level)]
                self.edges.append(("yes", (row[0].right + 8, level - 3), path))
            above[indent:] = row[:1]
            self.boxes += row
            top = self.bottom = max(box.bottom for box in row) + _GAP


def draw_outlines(outlines: Sequence[Outline], path: FilePath) -> None:
    """One picture, with the trees one below another."""
    if (lines := sum(len(each.lines) for each in outlines)) > _MOST_LINES:
        raise InputError(
            f"the picture would have {lines} rows, and {_MOST_LINES} is the most that can be read. "
            "Choose a part with --tree or --depth, or leave out -o to get text."
        )
    layout = _Layout()
    for outline in outlines:
        layout.add(outline)
    width = max(box.right for box in layout.boxes + layout.titles) + _MARGIN
    with picture(path, width / 72, layout.bottom / 72) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(layout.bottom, 0))
        axes.set_axis_off()
        _paint(axes, layout)


def _paint(axes: Axes, layout: _Layout) -> None:
    corners, colours = zip(*((box.corners, box.colour) for box in layout.boxes), strict=True)
    axes.add_collection(PolyCollection(corners, facecolors=colours, edgecolors=_EDGE, lw=0.6))
    axes.add_collection(LineCollection([path for *_, path in layout.edges], colors=_EDGE, lw=0.8))
    for word, place, _ in layout.edges:
        axes.text(*place, word, size=_FONT_SIZE - 1, color=_EDGE)
    for boxes, weight in ((layout.titles, "bold"), (layout.boxes, "normal")):
        for place, text in _texts(boxes):
            axes.text(*place, text, size=_FONT_SIZE, family="monospace", weight=weight)


def _texts(boxes: list[_Box]) -> Iterator[tuple[Point, str]]:
    for box in boxes:
        for row, text in enumerate(box.lines):
            yield (box.left + _PADDING, box.top + _PADDING + _FONT_SIZE + _LINE * row), text


def _leaf_box(left: float, top: float, leaf: Leaf) -> _Box:
    lines = _wrapped(*leaf.verdict.split("; "), leaf.record)
    return _Box(left, top, lines, _CALL if leaf.is_call else _NO_CALL)


def _wrapped(*paragraphs: str) -> list[str]:
    return [line for text in paragraphs for line in wrap(text, _CHARACTERS_PER_LINE)]
