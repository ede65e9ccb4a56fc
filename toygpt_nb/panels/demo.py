"""The main panels on one page, in large type, for a projector."""

import ipywidgets as widgets

from ..language import tr
from .chat import Twins
from .mixing import Mixing
from .next_token import StepByStep
from .nucleus import Nucleus, TwoContexts
from .playground import Playground
from .search import SearchTree
from .sums import Sums
from .temperature import Temperature

# The picture is as wide as it can be while the whole panel still fits the window's height.
# Every other size is a multiple of --type, which grows with the picture.
STYLE = """<style>
body { --type: max(15px, min(2.22vh, 1.42vw));
  --jp-widgets-font-size: var(--type); --jp-ui-font-size1: var(--type);
  --jp-widgets-inline-height: calc(1.76 * var(--type));
  --jp-widgets-slider-handle-size: var(--type); --jp-widgets-horizontal-tab-height: 1.65em; }
body .toygpt { max-width: calc(2.08 * (100vh - 11.2 * var(--type))); margin: auto; }
body .toygpt textarea { height: 7.3em; }
body .toygpt [type=checkbox] { font-size: inherit; width: 0.8em; height: 0.8em; }
body .toygpt-save button { font-size: 0.65em; }
body .widget-tab > .lm-TabBar .lm-TabBar-tab { flex: auto !important; padding: 0 0.4em; }
body .jp-Notebook, body .jp-Cell, body .widget-tab-contents { padding: 2px !important; }
</style>"""


def demo_page() -> widgets.Widget:
    playground = Playground()
    playground.drawer.layout.display = "none"  # it holds code, and there is no room for it
    panels = {
        tr("Next token"): StepByStep().covered(),
        tr("Beam search"): SearchTree(width=1).covered(),
        tr("Nucleus"): Nucleus(),
        tr("Two contexts"): TwoContexts(),
        tr("Temperature"): Temperature(),
        tr("Data mixing"): Mixing(),
        tr("Chat models"): Twins().covered(),
        tr("Right answers"): Sums(),
        tr("Playground"): playground,
    }
    tabs = widgets.Tab([panel.widget for panel in panels.values()])
    for index, title in enumerate(panels):
        tabs.set_title(index, title)  # ipywidgets 7 ignores titles=
    return widgets.VBox([tabs, widgets.HTML(STYLE, layout={"display": "none"})])
