"""The reliability plot: how often calls of each confidence were right."""

from protlog.evaluation.calibration import Bin, calibration_error
from protlog.kb.files import FilePath
from protlog.report.figures import picture


def plot_reliability(bins: list[Bin], path: FilePath) -> None:
    with picture(path, 4.6, 4.4) as figure:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot(xlim=(0, 1.04), ylim=(0, 1.04))
        axes.set(xlabel="confidence", ylabel="share of the calls that were right")
        axes.set_title(f"calibration error {calibration_error(bins):.3f}")
        axes.grid(alpha=0.3)
        axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=1)
        points = [each.confidence for each in bins], [each.precision for each in bins]
        axes.plot(*points, marker="o", label="calls, with their number")
        for calls, *point in bins:
            place = point[0], point[1]
            axes.annotate(
                f"{calls:,}", place, xytext=(-5, 5), textcoords="offset points", ha="right"
            )
        axes.legend(loc="lower right")
