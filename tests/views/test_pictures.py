import re
from xml.etree import ElementTree

import pytest

from toygpt_nb import views
from toygpt_nb.views import svg
from toygpt_nb.views.chart import Axis, Chart


def test_bars_are_as_long_as_their_probabilities():
    picture = views.token_bars("abcde".__getitem__, [0.1, 0.4, 0.2, 0.25, 0.05], rows=2)
    root = ElementTree.fromstring(picture.standalone())
    lengths = [float(rect.get("width")) for rect in root.findall(".//{*}rect")]
    assert [length / sum(lengths) for length in lengths] == pytest.approx(
        [0.4, 0.25, 0.35], abs=1e-3
    )
    assert picture.alt == "The first bars are b 40%, d 25%, 3 others 35%."


def test_a_moving_line_lands_on_the_axes_and_leaves_no_trail():
    chart = Chart(Axis("x", [0, 2]), Axis("y", [0, 8]), width=490, height=254)  # axes 400 × 200
    line = chart.mover(color="#123456")
    for y, pixel in (2, "160.0"), (6, "60.0"):
        line.set_data([0, 1], [0, y])
        drawn = re.findall(r'd="([^"]*)"[^>]*#123456', chart.picture("").body)
        assert drawn == [f"M66.0 210.0L266.0 {pixel}"]


def test_chart_labels_stay_text():
    label = "<b>$$ & 中文 🙂 $x$"
    picture = views.line_chart(label, {label: ([0, 1], [0, 1])}, label, label)
    assert list(ElementTree.fromstring(picture.standalone()).itertext()).count(label) == 4


def test_percent_never_rounds_to_certain_or_impossible():
    shares = [0, 1e-9, 0.0004, 0.0314, 0.5, 0.996, 0.99999, 1]
    expected = ["0%", "<0.001%", "0.04%", "3.1%", "50%", "99.6%", ">99.9%", "100%"]
    assert list(map(svg.percent, shares)) == expected
