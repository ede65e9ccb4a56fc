"""The number beside a slider.

A slider's own readout stops at the first character that isn't a digit, and so takes 2,000
for 2. Ours is a text box, read here by one rule: a plain number, or one with k, M, B or T.
"""

import math
import re
import unicodedata
from typing import Any

import ipywidgets as widgets

from ..language import tr, value_error
from ..views.shares import compact

NUMBER = re.compile(
    r"([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+|(?=\.\d))\.?\d*(?:e[-+]?\d+)?) ?([kmbt]?)"
)
SCALES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


def read_number(name: str, typed: str) -> float:
    plain = unicodedata.normalize("NFKC", typed[:50]).strip().lower().replace("−", "-")
    if not (match := NUMBER.fullmatch(plain)):
        raise value_error(
            "{} is {!r}, but must be a number such as 0.5, 2,000 or 2M.", tr(name), plain
        )
    return float(match[1].replace(",", "")) * SCALES[match[2]]


def write_number(value: float) -> str:
    if value >= 100_000:
        return compact(value)
    return f"{value:,.0f}" if value >= 1000 else f"{round(value, 12):z.4g}"


class Readout:
    """`widget` is the slider with its box."""

    def __init__(self, slider: Any) -> None:
        self.slider, self.usual_step = slider, getattr(slider, "step", 0)
        self.box = widgets.Text(continuous_update=False).add_class("toygpt-readout")
        self.widget = widgets.HBox([slider, self.box]).add_class("toygpt-slider")
        slider.readout = False

    @property
    def text(self) -> str:
        return write_number(self.slider.value)

    def allow(self, value: float) -> None:
        """The browser rounds a slider to its steps, so make one of them land on this value."""
        slider, step = self.slider, self.usual_step
        if not step:
            return
        if isinstance(slider, widgets.FloatLogSlider):
            distance = math.log(value, slider.base) - slider.min
            slider.step = distance / max(round(distance / step), 1) if distance > 1e-9 else step
            return
        while abs(math.remainder(value - slider.min, step)) > 1e-6 * self.usual_step:
            step /= 10
        slider.step = step
