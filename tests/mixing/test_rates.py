import numpy as np
import pytest

import toygpt_nb as tg
from toygpt_nb import data
from toygpt_nb.mixing.experiment import mixing_experiment

# Chung et al., Table 8: percent at T = 3.33, at T = 1, by UniMax 1x, and by UniMax 1/8.
UNIMAX = {
    "English": (5.75, 46.58, 3.22, 1.48),
    "Chinese": (2.21, 1.93, 3.22, 1.48),
    "Danish": (1.44, 0.46, 2.83, 1.48),
    "Hindi": (1.21, 0.26, 1.60, 1.48),
    "Galician": (0.64, 0.03, 0.19, 1.48),
    "Afrikaans": (0.61, 0.03, 0.16, 1.27),
    "Swahili": (0.51, 0.01, 0.09, 0.70),
    "Yoruba": (0.24, 0.00, 0.01, 0.06),
}


def test_mt5():
    table = data.published("mc4")
    published = list(table["percent"].values())
    assert len(published) == 107
    assert 100 * tg.mixing_rates(table["sizes"], exponent=0.3) == pytest.approx(
        published, abs=0.095
    )
    assert 100 * tg.mixing_rates(table["sizes"], 3.3) == pytest.approx(published, abs=0.045)


def test_unimax():
    sizes = data.published("mc4_unimax")["sizes"]
    columns = [tg.mixing_rates(sizes, 3.33), tg.mixing_rates(sizes)]
    columns += [tg.unimax_rates(sizes, 4653.056), tg.unimax_rates(sizes)]
    ours = dict(zip(sizes, 100 * np.transpose(columns), strict=True))
    for language, published in UNIMAX.items():
        assert ours[language] == pytest.approx(published, abs=0.02)


@pytest.mark.parametrize(
    ("cap", "t", "c4"), [(2**16, 1, 8.31), (2**21, 1, 24.93), (2**21, 2, 16.28)]
)
def test_t5(cap, t, c4):
    rates = tg.mixing_rates(data.published("t5_tasks")["sizes"], temperature=t, cap=cap)
    assert 100 * rates[0] == pytest.approx(c4, abs=0.005)


def test_mbert():
    sizes = data.published("wikipedia")["sizes"]
    for pair, ratio in ([1000, 1], 126), ([sizes["English"], sizes["Icelandic"]], 55):
        assert round(np.divide(*tg.mixing_rates(pair, exponent=0.7))) == ratio


def test_properties():
    rng = np.random.default_rng(0)
    for _ in range(200):
        sizes, t = 10 ** rng.uniform(0, 9, rng.integers(1, 20)), rng.uniform(0.5, 9)
        plain = sizes ** (1 / t) / (sizes ** (1 / t)).sum()
        assert tg.mixing_rates(sizes, t) == pytest.approx(plain)
        assert tg.mixing_rates(7 * sizes, exponent=1 / t) == pytest.approx(plain)
        budget = rng.uniform(0.001, 2) * sizes.sum()
        read = budget * tg.unimax_rates(sizes, budget, max_epochs=2)
        assert read.sum() == pytest.approx(budget)
        assert read == pytest.approx(np.minimum(2 * sizes, read.max()))  # one water level


def test_an_empty_source_gets_nothing():
    assert tg.mixing_rates([0, 1, 9], exponent=0).tolist() == [0, 0.5, 0.5]
    assert tg.unimax_rates([0, 1, 9], budget=4).tolist() == [0, 0.25, 0.75]


@pytest.mark.parametrize("sizes", [[0, 0], [5, -1], [], [1, np.nan], [1, np.inf], [[1, 2]]])
@pytest.mark.parametrize("rates", [tg.mixing_rates, tg.unimax_rates])
def test_bad_sizes(rates, sizes):
    with pytest.raises(ValueError, match="sizes"):
        rates(sizes)


def test_bad_settings():
    for settings in (
        {"temperature": 0},
        {"cap": 0},
        {"exponent": -1},
        {"temperature": 2, "exponent": 1},
    ):
        with pytest.raises(ValueError, match=next(iter(settings))):
            tg.mixing_rates([1, 2], **settings)
    with pytest.raises(ValueError, match="budget is 7, but must be at most 6"):
        tg.unimax_rates([1, 2], budget=7, max_epochs=2)


def test_a_small_experiment_starves_chinese_at_temperature_1():
    starved, fed = (mixing_experiment(t, steps=80, sizes=(2000, 10)) for t in (1, 100))
    assert fed["chinese held out"] < starved["chinese held out"] - 1
