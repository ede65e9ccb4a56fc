"""Quality against diversity, with a line for each sampler."""

from typing import Any

import numpy as np

from ..probability import Array
from . import svg
from .chart import DOT, MARKERS, Axis, Chart, legend
from .picture import Picture, above

T_95 = 2.365  # Student's t for a 95% interval from 8 runs


def mean_and_margin(runs: list[list[float]]) -> tuple[Array, Array]:
    if len(runs) != 8:
        raise ValueError(f"There are {len(runs)} runs, but the intervals are worked out for 8.")
    return np.mean(runs, 0), T_95 * np.std(runs, 0, ddof=1) / np.sqrt(len(runs))


class FrontierChart:
    """Each run is [grammatical, diversity, ...]. A cross shows a point's 95% intervals."""

    def __init__(self, families: dict[str, list[Any]], corpus: list[list[float]]) -> None:
        self.chart = Chart(
            Axis(
                "diversity: distinct 3-grams across stories",
                np.linspace(0, 1, 6).tolist(),
                "{:.0%}",
            ),
            Axis("grammatical sentences", [0, 0.25, 0.5, 0.75, 1], "{:.0%}", end=1.06),
            height=268,
        )
        self.colours = dict(zip(families, svg.SERIES, strict=False))
        for (name, points), marker in zip(families.items(), MARKERS, strict=False):
            self.plot([point["runs"] for point in points], color=self.colours[name], marker=marker)
        self.plot([corpus], color=svg.BEST, marker="*", markersize=18, zorder=5)
        self.line = self.chart.mover(color="black", linewidth=1.5)
        self.dot = self.chart.mover(**DOT)

    def plot(self, points: list[list[list[float]]], **style: Any) -> None:
        means, margins = (
            np.array(part) for part in zip(*map(mean_and_margin, points), strict=True)
        )
        style = {"markersize": 5, "linewidth": 1.8} | style
        self.chart.axes.errorbar(means[:, 1], means[:, 0], margins[:, 0], margins[:, 1], **style)

    def picture(self, points: list[Any], index: int) -> Picture:
        means = np.array([np.mean(point["runs"], 0) for point in points])
        self.line.set_data(means[:, 1], means[:, 0])
        self.dot.set_data([means[index, 1]], [means[index, 0]])
        key = legend(self.colours | {"★ the corpus": svg.BEST})
        return above(key, self.chart.picture("A chart of quality against diversity."))
