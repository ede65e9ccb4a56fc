"""Lesson 02: greedy, beam and exhaustive search on one tree."""

from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from ..decoding.metrics import token_logprobs
from ..decoding.search import Hypothesis, Search, beam_search, exhaustive_search
from ..models.protocol import Model
from ..models.trees import FILLERS, TREES, tree_model
from ..views import svg
from ..views.picture import WIDTH, Picture, above
from ..views.tree import Route, search_tree
from . import controls
from .base import EditorPanel
from .context import OPENING, Reader

MODEL = "model"
STEPS = 8


class SearchTree(EditorPanel):
    """Choose a tree and edit it, or choose "model" and type a prompt."""

    def __init__(self, tree: str = "yes/ok", *, model: Model | None = None, **settings: Any):
        self.reader = Reader(model)
        self.table = lru_cache(maxsize=1)(tree_model)
        self.beam = lru_cache(maxsize=2)(search)
        self.everything = lru_cache(maxsize=1)(
            partial(exhaustive_search, prompt="", max_new_tokens=STEPS)
        )
        self.logprobs = lru_cache(maxsize=8)(token_logprobs)
        column = {
            "tree": controls.menu("tree", [*TREES, MODEL]),
            "width": controls.whole_slider("beam width", 2, 1, 6),
            "step": controls.whole_slider("step", 3, 1, 3),
            "length_penalty": controls.slider("length α", 0, -1, 2, 0.05),
        }
        editor = {"text": controls.editor("edit", TREES["yes/ok"])}
        super().__init__(column, editor, tree=tree, **settings)

    def changed(self, name: str) -> None:
        tree, text, step = (self.controls[key] for key in ("tree", "text", "step"))
        if name == "tree":
            text.value = TREES.get(tree.value, OPENING)
            text.description = "prompt" if tree.value == MODEL else "edit"
        if name in ("tree", "text"):
            at_end = name == "tree" or step.value == step.max
            with suppress(ValueError):  # draw will say what is wrong with the table
                step.max = STEPS if tree.value == MODEL else self.depth(text.value)
            step.value = step.max if at_end else step.value

    def depth(self, text: str) -> int:
        paths = self.everything(self.table(text)).hypotheses
        return max([2, *(len(h.ids) for h in paths if set(h.tokens).isdisjoint(FILLERS))])

    def draw(self, tree: str, width: int, step: int, length_penalty: float, text: str) -> Picture:
        if tree == MODEL:
            context = self.reader.read(text)
            model, prompt, self.notice = self.reader.model, tuple(context.ids), context.notice
        else:
            model, prompt = self.table(text), ()
        beam = self.beam(model, prompt, width)
        answers = [
            ("greedy", svg.CHOSEN, self.beam(model, prompt, 1)),
            (f"beam, width {width}", svg.KEPT, beam),
        ]
        if tree != MODEL:
            answers.append(("best of all", svg.BEST, self.everything(model)))
        routes = []
        for name, colour, result in answers:
            best = winner(result, length_penalty)
            logprobs = self.logprobs(model, prompt, tuple(best.ids)).tolist()
            routes.append(Route(name, colour, best, logprobs))
        picture = search_tree(beam, routes, step, logs=tree in (MODEL, "green witch"))
        return above(picture, too_many(model), gap=2) if tree == MODEL else picture


def search(model: Model, prompt: tuple[int, ...], width: int) -> Search:
    return beam_search(model, prompt, width=width, max_new_tokens=STEPS)


def winner(result: Search, length_penalty: float) -> Hypothesis:
    """Under the textbook's rule the length penalty only ranks the finishers: no new search."""
    rescored = (h.with_penalty(length_penalty) for h in result.hypotheses)
    return max(rescored, key=lambda hypothesis: hypothesis.score)


def too_many(model: Model) -> Picture:
    words = f"unknown: there are about {float(model.vocab_size) ** STEPS:.0e} sequences to try"
    body = svg.text(30, 16, "best of all", bold=True) + svg.text(160, 16, words, faint=True)
    return Picture(body, WIDTH, 21, "")
