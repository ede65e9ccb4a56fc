"""Run notebooks and store their outputs: python -m tools.refresh_notebooks [NOTEBOOK ...]

Live widgets are dropped, as they would show an error until the notebook is run. Each SVG gains
a PNG twin, because JupyterLab shows no SVG in a notebook that it doesn't trust yet.
Needs playwright, and Chromium: on PATH, or from `playwright install chromium`.
"""

import base64
import io
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from PIL import Image

from .lab import ROOT, chromium

WIDGET = "application/vnd.jupyter.widget-view+json"


def photograph(page: Any, svg: str) -> tuple[str, dict[str, int]]:
    """A PNG at twice the pixels, and the size to show it at."""
    page.set_content(svg)
    image = Image.open(io.BytesIO(page.locator("svg").first.screenshot())).convert("RGB")
    png = io.BytesIO()
    image.quantize(128, Image.Quantize.FASTOCTREE).save(png, "PNG", optimize=True)
    return base64.b64encode(png.getvalue()).decode(), {"width": image.width // 2}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    ).execute(cwd=path.parent)
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python"},
    }
    with chromium() as browser:
        page = browser.new_page(device_scale_factor=2)
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                bundle = output.get("data", {})
                bundle.pop(WIDGET, None)
                if "image/svg+xml" in bundle:
                    bundle["image/png"], size = photograph(page, bundle["image/svg+xml"])
                    output.metadata["image/png"] = size
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    for path in list(map(Path, sys.argv[1:])) or sorted(ROOT.glob("notebooks/*.ipynb")):
        refresh(path)
        print("refreshed", path.name)
