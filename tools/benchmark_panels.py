"""Time every slider in real JupyterLab against interact + pyplot: python -m tools.benchmark_panels

A time runs from a key press to the changed picture's arrival in the page: the median of 20.
"""

import time
from statistics import median
from typing import Any

from . import lab

PEER = """
import ipywidgets, matplotlib.pyplot as plt, numpy as np, toygpt_nb as tg
logits, grid = np.linspace(3, -3, 15), np.linspace(0.05, 3, 100)
bits = [tg.entropy(tg.softmax(logits, t)) for t in grid]

def plot(temperature):
    bars, curve = plt.subplots(ncols=2, figsize=(9, 3.2), layout="constrained")[1]
    bars.barh([f"token {n}" for n in range(15)], tg.softmax(logits, temperature))
    curve.plot(grid, bits)
    curve.axvline(temperature)
    plt.show()

ipywidgets.interact(plot, temperature=(0.05, 3.0, 0.05));
"""
GPT2 = {
    "GPT-2 recorded": 'panels.Temperature(source="GPT-2, recorded: My name is")',
    "GPT-2 live": 'panels.Temperature("My name is", model=tg.load_model("openai-community/gpt2"))',
}
TIME_ONE_PRESS = """([handle, key]) => new Promise(finish => {
  const output = handle.closest('.jp-OutputArea'), start = performance.now();
  const isPicture = node => node.matches?.('svg, img') || node.querySelector?.('svg, img');
  const stop = time => { watcher.disconnect(); finish(time); };
  const watcher = new MutationObserver(changes => {
    if (changes.some(change => [...change.addedNodes].some(isPicture)))
      stop(performance.now() - start);
  });
  watcher.observe(output, {subtree: true, childList: true});
  setTimeout(stop, 1200, null);
  handle.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
})"""


def time_slider(page: Any, handle: Any) -> float | None:
    """None if the slider changes nothing near its starting value."""
    handle.scroll_into_view_if_needed()
    low, now, high = (float(handle.get_attribute(f"aria-value{n}")) for n in ("min", "now", "max"))
    keys = ["ArrowRight", "ArrowLeft"][:: 1 if now - low < high - now else -1]
    times = []
    for key in ([keys[0]] * 2 + [keys[1]] * 2) * 5:
        times.append(page.evaluate(TIME_ONE_PRESS, [handle.element_handle(), key]))
        page.wait_for_timeout(80)
    return median(filter(None, times)) if any(times) else None


def time_notebook(
    browser: Any, server: lab.Server, name: str, limit: int = 99
) -> list[tuple[str, float]]:
    with lab.notebook(browser, server, name) as page:
        start = time.perf_counter()
        page.evaluate(
            "() => { window.running = jupyterapp.commands.execute('notebook:run-all-cells') }"
        )
        page.locator(".noUi-handle").first.wait_for(state="attached")
        first = time.perf_counter() - start
        page.evaluate("async () => { await running }")
        print(f"{name}: first panel {first:.1f} s, Run All {time.perf_counter() - start:.1f} s")
        page.wait_for_timeout(1500)
        sliders = page.locator(".widget-slider").all()[:limit]
        times = [
            (s.locator("label").text_content(), time_slider(page, s.locator(".noUi-handle")))
            for s in sliders
        ]
    return [(label, ms) for label, ms in times if ms]


def main() -> None:
    with lab.chromium() as browser, lab.serve("lab") as server:
        [(_, peer)] = time_notebook(browser, server, server.write("peer", PEER))
        print(f"  interact + pyplot: {peer:.0f} ms")
        ratios = []
        for path in sorted(server.folder.glob("0[0-5]_*.ipynb")):
            for label, ms in time_notebook(browser, server, path.stem):
                print(f"  {label:16} {ms:5.1f} ms {peer / ms:5.1f}x")
                ratios.append(peer / ms)
        print(f"{len(ratios)} sliders: slowest {min(ratios):.1f}x, median {median(ratios):.1f}x")
        for number, (name, code) in enumerate(GPT2.items()):
            server.write(
                f"gpt2_{number}", "import toygpt_nb as tg\nfrom toygpt_nb import panels\n" + code
            )
            [(_, ms)] = time_notebook(browser, server, f"gpt2_{number}", limit=1)
            print(f"  {name}: {ms:.1f} ms {peer / ms:.1f}x")


if __name__ == "__main__":
    main()
