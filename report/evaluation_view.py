"""How the calls compare with the classes that the facts state: measures and plots."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import pandas as pd

from protlog.engine.survey import Json
from protlog.evaluation.measures import hierarchical_scores
from protlog.evaluation.trust import Trust
from protlog.kb.terms import plain_text
from protlog.report.figures import picture
from protlog.report.reliability import plot_reliability
from protlog.report.views import Views

_MEASURES = {"hP": "precision", "hR": "recall", "hF": "F-score", "prediction_rate": "share called"}
_STEPS = 20


def evaluation_view(views: Views) -> Json | None:
    """As `protlog evaluate --json`, with `plots` as SVG. None if no protein has a known class."""
    if not views.known:
        return None
    survey, true = views.survey, views.known
    called = {row["protein"]: [call["class"] for call in row["calls"]] for row in views.rows}
    result = hierarchical_scores(called, true, survey.hierarchy).as_dict()
    scores = pd.DataFrame(
        [
            (plain_text(p), plain_text(name), score)
            for p, name, score, _ in survey.annotator.scores()
        ],
        columns=["protein", "class", "confidence"],
    )
    scores = scores[scores["protein"].isin(true.keys())]
    plots = {"sweep": _svg(lambda path: _plot_sweep(views, scores, path))}
    calls = pd.DataFrame(
        [(row["protein"], c["class"], c["confidence"]) for row in views.rows for c in row["calls"]],
        columns=list(scores),
    )
    if bins := Trust.of(calls, true, set(), survey.hierarchy).bins:
        plots["reliability"] = _svg(lambda path: plot_reliability(bins, path))
    return result | {"plots": plots}


def _plot_sweep(views: Views, scores: pd.DataFrame, path: Path) -> None:
    waiting = sorted(scores.itertuples(index=False, name=None), key=lambda row: row[2])
    called: dict[str, list[str]] = {}
    points = {}
    for threshold in (step / _STEPS for step in range(_STEPS, -1, -1)):
        while waiting and waiting[-1][2] >= threshold:
            protein, name, _ = waiting.pop()
            called.setdefault(protein, []).append(name)
        if called:
            points[threshold] = hierarchical_scores(called, views.known, views.survey.hierarchy)
    with picture(path, 5.2, 3.8) as figure:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1.02), xlabel="confidence threshold")
        for measure, title in _MEASURES.items():
            values = [getattr(each, measure) for each in points.values()]
            axes.plot(list(points), values, label=title, marker=".")
        axes.axvline(views.survey.threshold, color="grey", linestyle=":", label="threshold in use")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left")


def _svg(draw: Callable[[Path], object]) -> str:
    with TemporaryDirectory(prefix="protlog-") as folder:
        draw(path := Path(folder, "plot.svg"))
        return path.read_text("utf-8")
