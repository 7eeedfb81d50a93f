"""Measures against the confidence threshold, as in figures 3 to 5 of Azé et al. (2008)."""

from itertools import cycle
from textwrap import fill

lazy import pandas as pd

from protlog.kb.files import FilePath
from protlog.report.figures import picture

_MEASURES = {
    "hP": "hierarchical precision",
    "hR": "hierarchical recall",
    "hF": "hierarchical F-score",
    "prediction_rate": "prediction rate",
}
# Methods often agree, so a line must stay visible under another.
_MARKERS = "os+x"


def plot_sweep(sweep: pd.DataFrame, path: FilePath) -> None:
    """A row of panels for each measure, a column for each `fold`, and a line for each `method`."""
    # Precision is undefined where nothing is called.
    sweep = sweep.assign(hP=sweep["hP"].where(sweep["predicted"] > 0))
    folds = list(sweep.groupby("fold", sort=False))
    with picture(path, 1 + 4 * len(folds), 2.4 * len(_MEASURES)) as figure:
        figure.set_layout_engine("constrained")
        grid = figure.subplots(len(_MEASURES), len(folds), sharex=True, sharey="row", squeeze=False)
        for panels, (fold, rows) in zip(grid.T, folds, strict=True):
            panels[0].set_title(fill(f"judged on {fold}", 50))
            panels[-1].set_xlabel("confidence threshold")
            for panel, measure in zip(panels, _MEASURES, strict=True):
                panel.grid(alpha=0.3)
                methods = rows.groupby("method", sort=False)
                for (method, line), marker in zip(methods, cycle(_MARKERS)):
                    points = line["threshold"], line[measure]
                    panel.plot(*points, label=method, marker=marker, fillstyle="none", linewidth=1)
        for panel, title in zip(grid[:, 0], _MEASURES.values(), strict=True):
            panel.set_ylabel(title)
        grid[0, 0].legend()
