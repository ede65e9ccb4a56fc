"""Lesson 05: mixing training data."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from .. import checks, data
from ..decoding.dice import draw
from ..mixing.rates import as_sizes, mixing_rates, unimax_rates
from ..mixing.sizes import format_sizes, parse_sizes
from ..probability import Array
from ..views import svg
from ..views.chart import GUIDE, Axis, Chart, legend
from ..views.picture import Picture, above, heading
from ..views.shares import compact, share_rows, strip
from . import controls
from .base import EditorPanel, Panel

TABLES = {"Wikipedia": "wikipedia", "CC-100": "cc100", "mC4": "mc4", "T5's tasks": "t5_tasks"}
OWN = "your own: paste them"
EXAMPLES = 40
# s and T share their stops. On separate grids the browser would round one, and nudge the other.
STOPS = [(n / 100, round(100 / n, 2)) for n in range(1, 101)]
RANGES = {"exponent": (0.01, 1), "temperature": (1, 100)}


class Mixing(EditorPanel):
    """Shares and epochs under an exponent and a cap. `sizes` is the reader's own {name: size}."""

    def __init__(
        self, table: str = "Wikipedia", *, sizes: Mapping[str, float] | None = None, **settings: Any
    ) -> None:
        self.own = format_sizes(sizes or {"news": 3_067_000, "forums": 54_000, "poems": 2_100})
        self.read = lru_cache(maxsize=1)(read_table)
        column = {
            "table": controls.menu("table", [*TABLES, OWN]),
            "exponent": controls.stepped("exponent s", 0.7, [s for s, _ in STOPS]),
            "temperature": controls.stepped("T = 1/s", 1.43, [t for _, t in STOPS[::-1]]),
            "cap": controls.log_slider("cap K", 1, 0, 1, 0.25, base=2),
        }
        column["table"].value = None  # so that the first choice counts as a change
        editor = {"text": controls.editor("sizes", "")}
        super().__init__(column, editor, table=OWN if sizes else table, **settings)

    def set(self, **settings: Any) -> None:
        """From code, s and T may also lie between the sliders' stops."""
        for name in RANGES.keys() & settings.keys():
            value = settings[name]
            checks.number(name, value, *RANGES[name])
            stop = self.stop_at(value if name == "exponent" else 1 / value)
            settings[name] = stop[name == "temperature"]
        super().set(**settings)

    def stop_at(self, exponent: float) -> tuple[float, float]:
        """The stop (s, T) for this exponent, which is added to both sliders if they lack it."""
        s, t = self.controls["exponent"], self.controls["temperature"]
        stops = list(zip(s.options, t.options[::-1], strict=True))
        new = round(exponent, 4), round(1 / exponent, 4)
        for stop in stops:
            if stop[0] == new[0] or stop[1] == new[1]:
                return stop
        exponents, temperatures = zip(*sorted([*stops, new]), strict=True)
        with self._pause():
            s.options, s.value = exponents, s.value  # new options would reset the value
            t.options, t.value = temperatures[::-1], t.value
        return new

    def changed(self, name: str) -> None:
        c = self.controls
        if name in ("exponent", "temperature"):
            other = c["temperature" if name == "exponent" else "exponent"]
            other.index = len(other.options) - 1 - c[name].index
        elif name == "table":
            table = c["table"].value
            text = self.own if table == OWN else format_sizes(published(table)["sizes"])
            c["text"].value = text
        elif name == "text":  # an edited table is the reader's own, and is kept for them
            self.own, c["table"].value = c["text"].value, OWN
        if name in ("table", "text"):
            self.fit_cap()

    def fit_cap(self) -> None:
        """Let the cap run from the smallest source to past the largest, and lift it."""
        try:
            _, sizes, _, _ = self.read(self.controls["text"].value)
        except ValueError:
            return  # draw will say what is wrong
        cap, powers = self.controls["cap"], np.log2(sizes[sizes > 0])
        low, high = math.floor(powers.min()), math.floor(4 * powers.max() + 1) / 4
        with cap.hold_sync():
            cap.min = min(cap.min, low)
            cap.max, cap.min, cap.value = high, low, 2**high

    def draw(
        self, table: str, exponent: float, temperature: float, cap: float, text: str
    ) -> Picture:
        names, sizes, waits, skipped = self.read(text)
        self.notice = f"Taken as a title: “{skipped}”" if skipped else ""
        rates = mixing_rates(sizes, cap=cap, exponent=exponent)
        capped = f"K = {compact(cap)} = 2^{math.log2(cap):.4g}" if cap < sizes[0] else "no cap"
        drawn = draw(rates, waits)
        small = drawn >= len(names) / 2
        title = (
            f"{EXAMPLES} training examples at s = {exponent:.2f}, T = {temperature:.2f}, {capped}"
        )
        aside = f"orange: from the smaller half of the sources ({small.sum()})"
        unit = "size" if table == OWN else published(table)["unit"].replace("million ", "M ")
        return above(
            share_rows(names, sizes, rates, unit),
            strip(title, [names[index] for index in drawn], small.tolist(), aside),
        )


@lru_cache
def published(table: str) -> Any:
    return data.published(TABLES[table])


def read_table(text: str) -> tuple[list[str], Array, Array, str]:
    """Names and sizes, largest first; fixed dice for the strip; and any title that was skipped."""
    table, title = parse_sizes(text)
    names = sorted(table, key=lambda name: -table[name])
    sizes = as_sizes([table[name] for name in names])
    return (
        names,
        sizes,
        np.random.default_rng(0).standard_exponential((EXAMPLES, len(names))),
        title,
    )


class UniMax(Panel):
    """How often each of mC4's languages is read, under a temperature and under UniMax."""

    def __init__(self, **settings: Any) -> None:
        self.sizes = as_sizes(data.published("mc4_unimax")["sizes"])
        self.chart = Chart(
            Axis(
                "size of the language (billions of characters, log scale)",
                [0.1, 1, 10, 100, 1e3, 1e4],
                log=True,
                end=2e4,
            ),
            Axis("times read (log scale)", [1e-4, 1e-2, 1, 100, 1e4], log=True),
            height=320,
        )
        self.chart.axes.axhline(1, **GUIDE)
        self.colours = dict(zip(["temperature", "UniMax"], svg.SERIES, strict=False))
        self.lines = [self.chart.mover(color=c, linewidth=3.5) for c in self.colours.values()]
        self.lines[0].set_linestyle("--")
        row = {
            "budget": controls.log_slider("budget", 1000, 2, 4.4, 0.05, form=",.0f"),
            "temperature": controls.slider("temperature", 3.33, 1, 10, 0.01),
            "max_epochs": controls.whole_slider("max epochs", 1, 1, 10),
        }
        super().__init__(row, **settings)

    def draw(self, budget: float, temperature: float, max_epochs: int) -> Picture:
        rates = mixing_rates(self.sizes, temperature), unimax_rates(self.sizes, budget, max_epochs)
        facts = []
        for name, line, shares in zip(self.colours, self.lines, rates, strict=True):
            epochs = shares * budget / self.sizes
            line.set_data(self.sizes, epochs)
            facts.append(
                heading(
                    f"By {name}: English gets {shares[0]:.2%}, "
                    f"and the smallest language is read {epochs[-1]:,.1f}×"
                )
            )
        alt = f"Epochs against size, for a budget of {budget:,.0f} billion characters."
        return above(*facts, legend(self.colours), self.chart.picture(alt))
