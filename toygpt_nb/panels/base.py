"""A panel: controls above one picture, which is drawn again whenever a control changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

import ipywidgets as widgets

from .. import checks
from ..views import svg
from ..views.picture import WIDTH, Picture, above
from . import frame

Controls = dict[str, widgets.Widget]


class Panel:
    """A subclass passes its rows of controls, and has a `draw` that takes their values by name."""

    draw: Callable[..., Picture]

    def __init__(self, *rows: Controls, **settings: Any) -> None:
        self.controls = {name: control for row in rows for name, control in row.items()}
        self.error: Exception | None = None
        self.notice = ""  # draw may set this, to add a remark under the picture
        self._drawing = Picture("", WIDTH, 360, "")
        self._paused = False
        self.screen = widgets.HTML()
        extras = widgets.HTML(frame.HTML).add_class("toygpt-save")
        stage = widgets.VBox([self.screen, *self.overlays(), extras]).add_class("toygpt-stage")
        self.widget = widgets.VBox([*self.arrange(rows), stage]).add_class("toygpt")
        for name in self.values:
            self.controls[name].observe(lambda _, name=name: self._on_change(name), "value")
        self.set(**settings)

    def arrange(self, rows: tuple[Controls, ...]) -> list[widgets.Widget]:
        return [widgets.HBox(list(row.values())) for row in rows]

    def overlays(self) -> list[widgets.Widget]:
        """Widgets that lie on top of the picture."""
        return []

    def changed(self, name: str) -> None:
        """A subclass adjusts other controls here; the picture is still drawn only once."""

    @property
    def values(self) -> dict[str, Any]:
        return {n: c.value for n, c in self.controls.items() if hasattr(c, "value")}

    def set(self, **settings: Any) -> None:
        """Move controls from code, in the order given: panel.set(temperature=1.5)."""
        with self._pause():
            for name, value in settings.items():
                self._check(name, value)
                before, self.controls[name].value = self.controls[name].value, value
                if value != before:
                    self.changed(name)
        self.refresh()

    def refresh(self) -> None:
        self.notice = ""
        try:
            self._drawing, self.error = self.draw(**self.values), None
        except Exception as error:  # else it would vanish into JupyterLab's log console
            self.error = error
        self.show()

    def show(self) -> None:
        shown = self._drawing if self.error is None else with_error(self._drawing, self.error)
        self.picture = above(shown, notice_line(self.notice))
        self.screen.value = self.picture.inline()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the current picture as SVG."""
        self.picture.save(path)

    def _check(self, name: str, value: Any) -> None:
        if name not in self.values:
            raise ValueError(f"This panel has no {name!r}. It has: {', '.join(self.values)}.")
        control = self.controls[name]
        if isinstance(control, widgets.FloatLogSlider):
            checks.number(name, value, control.base**control.min, control.base**control.max)
        elif hasattr(control, "max"):
            checks.number(name, value, control.min, control.max)
        elif hasattr(control, "options") and value not in control.options:
            raise ValueError(f"{name} is {value!r}, but must be one of {list(control.options)}.")

    def _on_change(self, name: str) -> None:
        if not self._paused:
            with self._pause():
                self.changed(name)
            self.refresh()

    @contextmanager
    def _pause(self) -> Iterator[None]:
        self._paused = True
        try:
            yield
        finally:
            self._paused = False

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """The live widget, and a still of it for wherever widgets can't run."""
        still = {"image/svg+xml": self.picture._repr_svg_()[0], "text/plain": self.picture.alt}
        return self.widget._repr_mimebundle_() | still


class EditorPanel(Panel):
    """A column of controls on the left, and a text to edit on the right."""

    def arrange(self, rows: tuple[Controls, ...]) -> list[widgets.Widget]:
        column, editor = (list(row.values()) for row in rows)
        return [widgets.HBox([widgets.VBox(column, layout={"flex": "1 1 0"}), *editor])]


def with_error(last_good: Picture, error: Exception) -> Picture:
    message = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
    lines = svg.wrap(message[:900], WIDTH - 120, 18)[:8]
    body = last_good.faded(0.08).body + svg.rect(40, 36, 5, 26 * len(lines), svg.WRONG)
    body += "".join(svg.text(56, 55 + 26 * i, line, size=18) for i, line in enumerate(lines))
    return Picture(body, last_good.width, last_good.height, message)


def notice_line(notice: str) -> Picture:
    words = svg.text(10, 16, svg.shorten(notice, WIDTH - 170, 14), size=14)
    return Picture(svg.rect(0, 3, 4, 17, svg.WRONG) + words if notice else "", WIDTH, 22, notice)
