"""Lesson 00: every control at once."""

from html import escape
from typing import Any

import ipywidgets as widgets
from tqdm import tqdm

from ..decoding.sampler import Sampler
from ..decoding.snippets import our_code, transformers_code
from ..models.loading import check_gpt2_packages, load_model
from ..models.protocol import Model
from ..views.bars import stage_bars
from ..views.picture import WIDTH, Picture, above
from . import controls
from .base import Panel
from .context import OPENING, Reader
from .live_text import LiveText

STORIES, GIVEN = "story model", "the model you gave"
DOWNLOADS = {  # megabytes
    "distilbert/distilgpt2": 354,
    "openai-community/gpt2": 549,
}


class Playground(Panel):
    """The distribution after each step of a sampler, samples, and the settings as code."""

    def __init__(self, prompt: str = OPENING, *, model: Model | None = None, **settings: Any):
        self.given = model
        self.use(GIVEN if model else STORIES, model)
        self.code = widgets.HTML()
        self.drawer = widgets.Accordion([self.code], titles=["These settings as Python"])
        self.drawer.observe(lambda _: self.refresh(), "selected_index")
        first = {
            "prompt": controls.text("prompt", prompt, 3),
            "model_name": controls.menu("model", [GIVEN] * bool(model) + [STORIES, *DOWNLOADS], 2),
            "load": controls.button("", self.load),
        }
        first["model_name"].style.description_width = "4em"
        super().__init__(
            first,
            {
                "temperature": controls.temperature(1.2),
                "top_p": controls.top_p(0.9),
                "top_k": controls.top_k(),
            },
            {"min_p": controls.min_p(), "typical_p": controls.typical_p(), "seed": controls.seed()},
            {
                "repetition_penalty": controls.repetition_penalty(),
                "no_repeat_ngram_size": controls.ngram_ban(),
                "temperature_last": controls.tick("temperature last"),
            },
            **settings,
        )
        self.widget.children += (self.drawer,)

    def use(self, name: str, model: Model | None) -> None:
        self.name, self.reader = name, Reader(model)
        self.text = LiveText(self.reader.model, self.refresh)

    def load(self) -> None:
        """Only this button starts a download: choosing from the menu says how big it is."""
        name = self.controls["model_name"].value
        try:
            self.say(f"Loading {name} …")
            if name in DOWNLOADS:
                self.use(name, load_model(name, progress=progress_in(self)))
            else:
                self.use(name, self.given if name == GIVEN else None)
        except ValueError as error:
            self.error, self.notice = error, ""
            self.show()
        else:
            self.refresh()

    def say(self, notice: str) -> None:
        self.notice = notice
        self.show()

    def draw(self, prompt: str, model_name: str, seed: int, **settings: Any) -> Picture:
        context, sampler = self.reader.read(prompt), Sampler(**settings)
        self.notice = self.offer(model_name) or context.notice
        if self.drawer.selected_index is not None:
            blocks = self.snippets().values()
            self.code.value = "<hr>".join(f"<pre>{escape(code)}</pre>" for code in blocks)
        stages = [("model", context.probs), *sampler.stages(context.logits, context.ids)]
        bars = stage_bars(context.token, stages, 6, WIDTH)
        return above(bars, self.text.picture(context, sampler, seed), gap=2)

    def offer(self, name: str) -> str:
        button = self.controls["load"]
        button.disabled = name == self.name
        if button.disabled:
            button.description = "Loaded"
            return ""
        if name in DOWNLOADS and not is_downloaded(name):
            button.description = f"Download {DOWNLOADS[name]} MB"
            return f"The button downloads {name} from huggingface.co: {DOWNLOADS[name]} MB."
        button.description = "Load"
        return f"Press Load to switch to {name}. Nothing will be downloaded."

    def snippets(self) -> dict[str, str]:
        values = self.values
        prompt, seed, _ = (values.pop(name) for name in ("prompt", "seed", "model_name"))
        sampler, tokens = Sampler(**values), self.text.tokens
        source = self.reader.model.source
        ours = our_code(source, prompt, sampler, tokens, seed)
        if self.name == GIVEN and not source:
            ours = ours.replace("model = tg.load_model()", "# `model` is the one that you gave", 1)
        runs_there = self.reader.model.is_gpt2
        theirs = transformers_code(
            str(source) if runs_there else "openai-community/gpt2", prompt, sampler, tokens
        )
        remark = "its own random numbers" if runs_there else "GPT-2, as it can't load this model"
        return {"toygpt_nb": ours, "transformers": f"# transformers, with {remark}\n{theirs}"}


def is_downloaded(name: str) -> bool:
    check_gpt2_packages()
    from ..models.download import is_cached

    return is_cached(name)


def progress_in(panel: Playground) -> type:
    """A tqdm that shows in the panel, since a callback's own output would go to the log."""

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(
                *args, **options | {"disable": False, "mininterval": 0.3, "leave": False}
            )

        def display(self, *_: Any, **__: Any) -> None:
            done = round(20 * self.n / (self.total or float("inf")))
            panel.say(f"Downloading {'■' * done}{'□' * (20 - done)} {self.n / 1e6:.0f} MB")

    return Bar
