"""Serve the demo page with Voilà: on loopback, behind a token, and with no need of a network."""

import tempfile
import threading
import webbrowser
from pathlib import Path

import nbformat
from voila.app import Voila

CELL = "from toygpt_nb import panels\npanels.demo_page()"
# Voilà's page links to icons on the web, and a bad network would keep it waiting for them.
POLICY = "frame-ancestors 'self'; style-src 'self' 'unsafe-inline' blob: data:"


class Demo(Voila):
    def launch_browser(self) -> None:
        """Voilà's own version leaves the token out, which opens a login page."""
        url = f"{self.connection_url}?token={self.identity_provider.token}"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def serve(options: list[str]) -> None:
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "toygpt_nb.ipynb")
        nbformat.write(notebook, path)
        headers = {"Content-Security-Policy": POLICY}
        demo = Demo.instance(ip="127.0.0.1", auto_token=True, tornado_settings={"headers": headers})
        demo.initialize([str(path), *options])
        demo.start()
