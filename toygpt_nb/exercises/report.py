"""What the checker says, as text and as HTML with the hint and the solution folded."""

import inspect
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from . import solutions
from .hints import HINTS

MARKS = {"waiting": ("✎", "#8f8f8f"), "passed": ("✓", "#009e73"), "failed": ("✗", "#d55e00")}


@dataclass(frozen=True, repr=False)
class Report:
    exercise: str
    status: str  # "waiting", "passed" or "failed"
    summary: str
    mistake: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)  # the smallest case that fails
    expected: Any = None
    actual: Any = None
    trace: str = ""

    def __bool__(self) -> bool:
        return self.status == "passed"

    def details(self) -> str:
        if self.status != "failed":
            return ""
        rows = {**self.inputs, "expected": self.expected, "yours": self.actual}
        lines = [f"{name:>12}: {show(value)}" for name, value in rows.items()]
        return "\n".join(["The smallest case that fails:", *lines, self.trace]).rstrip()

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.summary, self.mistake, self.details()]))

    def _repr_html_(self) -> str:
        mark, colour = MARKS[self.status]
        solution = inspect.getsource(getattr(solutions, self.exercise))
        html = f"<p>{mark} {escape(self.summary)} <b>{escape(self.mistake)}</b></p>"
        if self.status == "failed":
            html += f"<pre>{escape(self.details())}</pre>"
        if self.status != "passed":
            html += f"<details><summary>Hint</summary>{escape(HINTS[self.exercise])}</details>"
        html += f"<details><summary>Solution</summary><pre>{escape(solution)}</pre></details>"
        return f'<div style="border-left: 4px solid {colour}; padding-left: 10px">{html}</div>'


def show(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        more = f", … {len(value)} in all" if len(value) > 12 else ""
        inside = ", ".join(map(show, value[:12])) + more
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)[:300]
