"""Photograph lesson 04's panel in JupyterLab for the README: python -m tools.readme_picture"""

from . import lab

CELL = "from toygpt_nb import panels\npanels.Temperature(temperature=1.6)"

if __name__ == "__main__":
    with lab.chromium() as browser, lab.serve("lab") as server:  # noqa: SIM117
        with lab.notebook(browser, server, server.write("picture", CELL)) as page:
            lab.run_all(page)
            page.locator(".noUi-handle").first.wait_for()
            page.locator(".toygpt").screenshot(path=lab.ROOT / "docs" / "temperature.png")
