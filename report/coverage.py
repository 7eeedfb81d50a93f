"""Accuracy against coverage, as in figures 1 and 2 of Tetko et al. (2008)."""

from collections.abc import Mapping

lazy import pandas as pd

from protlog.kb.files import FilePath
from protlog.report.figures import picture


def plot_coverage(panels: Mapping[str, pd.DataFrame], bounds: pd.DataFrame, path: FilePath) -> None:
    """A panel for each title, with a line for each column. The `bounds` are drawn in all."""
    with picture(path, 5.5 * len(panels), 5) as figure:
        figure.set_layout_engine("constrained")
        (row,) = figure.subplots(1, len(panels), sharey=True, squeeze=False)
        for panel, (title, curves) in zip(row, panels.items(), strict=True):
            for (name, curve), dashes in zip(bounds.items(), ("--", ":"), strict=True):
                panel.plot(curve, dashes, label=name, color="black", linewidth=1)
            for name, curve in curves.items():
                panel.plot(curve, label=name, linewidth=1.2)
            panel.axvline(50, color="grey", linewidth=0.5)
            panel.set(title=title, xlabel="coverage: % of proteins, surest first", xlim=(0, 100))
            panel.grid(alpha=0.3)
            panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=3, frameon=False)
        row[0].set_ylabel("mean annotation score")
        row[0].set_ylim(top=1.01)
