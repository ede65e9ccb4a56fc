import math

import numpy as np
import pytest

import toygpt_nb as tg

ROWS = [[0.6508, 0.0325, 0.9272, 0.4163, 0.8083], [0.8909, 0.5329, 0.7321, 0.0875, 0.8136]]


@pytest.mark.parametrize(
    ("temperature", "nats"), [(1, [1.5663, 1.5757]), (0.3, [1.3097, 1.3922]), (2, [1.5977, 1.6])]
)
def test_worked_entropies(temperature, nats):
    assert tg.entropy(tg.softmax(ROWS, temperature), base=math.e) == pytest.approx(nats, abs=5e-5)


def test_by_hand():
    assert tg.softmax([0, math.log(3)]) == pytest.approx([0.25, 0.75])
    assert tg.softmax([1000, 1000, -math.inf]).tolist() == [0.5, 0.5, 0]
    assert tg.entropy([0.5, 0.25, 0.25, 0]) == 1.5
    assert str(tg.entropy([1, 0])) == "0.0"


@pytest.mark.parametrize("temperature", [0, 1e-308, 5e-324])
def test_cold_is_greedy_without_a_warning(temperature):
    assert tg.softmax([10, 9], temperature).tolist() == [1, 0]
    assert tg.Sampler(temperature).probs([10, 9]).tolist() == [1, 0]


@pytest.mark.parametrize("temperature", [-1, math.nan, math.inf, "1", None])
def test_bad_temperature(temperature):
    with pytest.raises(ValueError, match="temperature is .* at least 0"):
        tg.softmax([1, 2], temperature)


@pytest.mark.parametrize("logits", [[1, math.nan], [math.inf, 0], [-math.inf] * 2, [], 3])
def test_bad_logits(logits):
    with pytest.raises(ValueError, match="logits"):
        tg.softmax(logits)


@pytest.mark.parametrize("probs", [[0.5, 0.2], [1.5, -0.5], [math.nan, 1], []])
def test_bad_probs(probs):
    with pytest.raises(ValueError, match="sum to 1"):
        tg.entropy(probs)


def test_entropy_rises_with_temperature_and_the_ranking_stays():
    for logits in np.random.default_rng(0).normal(0, 3, (50, 12)):
        rows = np.array([tg.softmax(logits, t) for t in (0.3, 0.7, 1, 2, 50)])
        assert (np.diff(tg.entropy(rows)) > 0).all() and tg.entropy(rows[-1]) < math.log2(12)
        assert (rows.argsort() == logits.argsort()).all()
