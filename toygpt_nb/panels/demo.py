"""The main panels on one page, in large type, for a projector."""

import ipywidgets as widgets

from .mixing import Mixing
from .next_token import StepByStep
from .nucleus import Nucleus, TwoContexts
from .playground import Playground
from .search import SearchTree
from .temperature import Temperature

# The picture is as wide as it can be while the whole panel still fits the window's height.
STYLE = """<style>
body { --jp-widgets-font-size: 17px; --jp-ui-font-size1: 17px; --jp-widgets-inline-height: 30px;
  --jp-widgets-horizontal-tab-width: 190px; --jp-widgets-horizontal-tab-height: 28px; }
body .toygpt { max-width: calc(2.08 * (100vh - 190px)); margin: auto; }
body .toygpt .widget-readout { min-width: 54px; max-width: 64px; }
body .jp-Notebook, body .jp-Cell, body .widget-tab-contents { padding: 2px !important; }
</style>"""


def demo_page() -> widgets.Widget:
    panels = {
        "Next token": StepByStep(),
        "Beam search": SearchTree(),
        "Nucleus": Nucleus(),
        "Two contexts": TwoContexts(),
        "Temperature": Temperature(),
        "Data mixing": Mixing(),
        "Playground": Playground(),
    }
    tabs = widgets.Tab([panel.widget for panel in panels.values()], titles=list(panels))
    return widgets.VBox([tabs, widgets.HTML(STYLE, layout={"display": "none"})])
