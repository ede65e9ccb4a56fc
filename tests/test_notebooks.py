"""What nbval doesn't check about the committed notebooks."""

import re
from pathlib import Path

import nbformat
import pytest

from toygpt_nb.exercises.hints import HINTS

FOLDER = Path(__file__).parents[1] / "notebooks"
PATHS = sorted(FOLDER.glob("[0-9][0-9]_*.ipynb"))
every_notebook = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


@every_notebook
def test_it_was_refreshed(path):
    """If this fails after you ran a lesson, `git restore notebooks` or refresh it."""
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "vnd.jupyter.widget" not in path.read_text(encoding="utf-8")
    for cell in code:
        assert cell.outputs, cell.source
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr"
            bundle = output.get("data", {})
            assert ("image/svg+xml" in bundle) == ("image/png" in bundle)
            assert "image/png" in bundle or not re.search(r"panels\.[A-Z]", cell.source)


@every_notebook
def test_links_stay_within_the_course_and_lead_on(path):
    links = re.findall(r"\]\(([^)]+)\)", "\n".join(cell.source for cell in cells(path, "markdown")))
    assert set(links) <= {other.name for other in PATHS}
    assert links[-1] == PATHS[(PATHS.index(path) + 1) % len(PATHS)].name


def test_every_exercise_is_set_once_and_left_unsolved():
    names = []
    for path in PATHS[1:8]:
        set_here = [cell for cell in cells(path, "code") if "\ncheck(" in cell.source]
        assert 2 <= len(set_here) <= 3
        names += [
            cell.outputs[0].data["text/plain"].split(" returns nothing")[0] for cell in set_here
        ]
    assert sorted(names) == sorted(HINTS)
