"""The panels' rearranged step, against the forward pass of gpt.py."""

import numpy as np
import pytest

import toygpt_nb as tg
from toygpt_nb import panels
from toygpt_nb.models.gpt_model import GPTModel
from toygpt_nb.models.quick import QuickModel, quick


@pytest.mark.parametrize("prompts", [[[4], [5], [4]], [[4, 5], [], [6]]], ids=["equal", "padded"])
def test_its_logits_agree_as_rows_branch_and_the_window_slides(tiny, prompts):
    rng, fast = np.random.default_rng(0), quick(tiny)
    for _ in range(5):  # each run finds the steps of the one before
        ours, plain = fast.start(prompts), tiny.start(prompts)
        for _ in range(12):
            rows, tokens = rng.integers(0, 3, 3).tolist(), rng.integers(4, 6, 3).tolist()
            ours.advance(rows, tokens)
            plain.advance(rows, tokens)
            assert ours.logits.dtype == np.float32
            np.testing.assert_allclose(ours.logits, plain.logits, atol=1e-4)


def test_a_dragged_panel_writes_what_generate_writes(model):
    panel = panels.Temperature("once")
    assert isinstance(panel.text.writer, QuickModel)
    for temperature in np.linspace(0, 2, 21):
        panel.set(temperature=temperature)
        plain = tg.generate_batch(model, ["once"] * 4, tg.Sampler(temperature), max_new_tokens=29)
        assert [g.ids for g in panel.text.samples] == [g.ids for g in plain]


def test_a_text_that_begins_as_before_costs_no_steps(model, monkeypatch):
    fast = quick(model)
    first = tg.generate(fast, "once", max_new_tokens=20)
    monkeypatch.setattr(fast, "step", None)
    assert tg.generate(fast, "once", max_new_tokens=10).ids == first.ids[:10]


def test_a_subclass_keeps_its_own_behaviour(tiny):
    class Own(GPTModel): ...

    own = Own(tiny.config, tiny.named, tiny.tokenizer)
    assert quick(own) is own


def test_a_prompt_is_not_mistaken_for_a_step_that_reached_the_same_text(tiny):
    fast = quick(tiny)
    fast.start([[4]] * 3).advance([0, 1, 2], [5, 5, 6])
    prompts = [[4, 5], [4, 5], [4, 6]]
    np.testing.assert_allclose(fast.start(prompts).logits, tiny.start(prompts).logits, atol=1e-4)


def test_one_model_never_gets_the_steps_of_another(tiny, model):
    quick(model).start([[4]]).advance([0], [5])
    assert quick(tiny).start([[4]]).logits.shape == (1, tiny.vocab_size)
