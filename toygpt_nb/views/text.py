"""Running text, with each token shaded by how much it surprised the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..decoding.generation import Generation
from ..decoding.metrics import token_logprobs
from ..language import Phrase, tr
from ..models import stories
from ..models.protocol import Model
from ..models.vocabulary import HUGS_LEFT
from . import svg
from .picture import WIDTH, Picture, above, heading

LINE = 21
SAMPLES = Phrase("Samples")
MOST_SURPRISE = 9.2  # nats; 1 in 10,000 gets the deepest shade


@dataclass(frozen=True)
class Passage:
    prompt: str
    pieces: list[str]  # what each token adds to the text
    logprobs: Sequence[float]
    verdicts: list[tuple[int, int, bool]]  # each sentence: start, end, grammatical or not
    ended: bool  # by the end token, rather than cut off


def passage(
    model: Model, prompt: str, ids: Sequence[int], logprobs: Sequence[float], judge: bool = False
) -> Passage:
    start = model.encode(prompt)
    pieces = model.tokenizer.spell([*start, *ids])[len(start) :]
    verdicts, end = [], -len(start)
    if judge:
        for sentence in stories.sentences([model.token(token_id) for token_id in [*start, *ids]]):
            end += len(sentence)
            if end > 0:  # else the reader wrote all of it
                verdicts.append((end - len(sentence), end, stories.is_grammatical(sentence)))
    return Passage(prompt, pieces, logprobs, verdicts, any(map(model.is_end, ids[-1:])))


def flow(item: Passage, lines: int | None, width: float = WIDTH) -> Picture:
    """The prompt, then the tokens, wrapped. What doesn't fit in `lines` becomes an ellipsis."""
    prompt = svg.shorten(item.prompt, (0.4 if lines else 0.9) * width, keep_end=True)
    shades, words = "", svg.text(8, 16, prompt, faint=True)
    x, row, shown = 8 + svg.text_width(prompt), 0, 0
    wrong = {i for start, end, good in item.verdicts if not good for i in range(start, end)}
    for index, (piece, logprob) in enumerate(zip(item.pieces, item.logprobs, strict=True)):
        word = svg.printable(piece.lstrip(" "))
        space = svg.text_width(" ") if piece.startswith(" ") else 0
        length = svg.text_width(word)
        if x + space + length > width - (18 if word in HUGS_LEFT else 34):
            if row + 1 == lines:
                break
            x, row, space = 8, row + 1, 0
        shades += shade(x + space, LINE * row, length, logprob)
        if index in wrong:
            shades += svg.rect(x, LINE * row + 19, space + length, 2, svg.WRONG)
        words += svg.text(x + space, LINE * row + 16, word)
        x += space + length
        shown += 1
        if "\n" in piece and lines != 2 and shown < len(item.pieces):  # two lines are too few
            if row + 1 == lines:
                break
            x, row = 8, row + 1
    if shown < len(item.pieces) or not item.ended:
        words += svg.text(x + 2, LINE * row + 16, "…", faint=True)
    height = LINE * (lines or row + 1)
    margin = svg.rect(0, 2, 2, height - 2, svg.INK, 0.3)
    return Picture(margin + shades + words, width, height + 4, item.prompt + "".join(item.pieces))


def shade(x: float, y: float, width: float, logprob: float) -> str:
    depth = 0.8 * min(-logprob / MOST_SURPRISE, 1)
    return svg.rect(x - 1, y + 2, width + 2, LINE - 4, svg.SURPRISE, depth) if depth > 0.04 else ""


def shade_key(title: str) -> Picture:
    """A heading, with the meaning of the shades at its right."""
    body = svg.text(
        WIDTH - 196, 17, tr("the model gave the token"), size=13, anchor="end", faint=True
    )
    for index, label in enumerate(["100%", "10%", "1%", "0.01%"]):
        x = WIDTH - 188 + 47 * index
        body += shade(x, 2, 43, [0, -2.3, -4.6, -9.2][index])
        body += svg.text(x + 22, 17, label, size=13, anchor="middle")
    words = heading(title, WIDTH - 340)
    return Picture(words.body + body, WIDTH, words.height, words.alt)


def passages(items: Sequence[Passage], lines: int | None = None, title: str = SAMPLES) -> Picture:
    verdicts = [good for item in items for *_, good in item.verdicts]
    if verdicts:
        good, judged = sum(verdicts), svg.count(len(verdicts), "sentence")
        title = tr("{}: {} of {} grammatical ({:.0%})", title, good, judged, good / len(verdicts))
        title += "" if all(verdicts) else tr(", the rest underlined")
    return above(shade_key(str(title)), *(flow(item, lines) for item in items))


def show_samples(
    model: Model, prompt: str, samples: Sequence[Generation], title: str = SAMPLES
) -> Picture:
    """Generated texts in full."""
    judge = stories.can_judge(model)
    items = [passage(model, prompt, g.ids, g.token_logprobs, judge) for g in samples]
    return passages(items, title=title)


def show_text(model: Model, prompt: str, ids: Sequence[int], title: str) -> Picture:
    """Any continuation, whoever wrote it, as the model sees it."""
    logprobs = token_logprobs(model, prompt, ids).tolist()
    return passages([passage(model, prompt, ids, logprobs)], title=title)


def chips(tokens: Sequence[str], below: Sequence[str], colours: Sequence[str]) -> Picture:
    """One line of boxed tokens, each over a number. If they don't all fit, the last ones show."""
    labels = [svg.shorten(svg.token_label(token), 200) for token in tokens]
    widths = [
        max(svg.text_width(a), svg.text_width(b, 12)) + 14
        for a, b in zip(labels, below, strict=True)
    ]
    first = 0
    while sum(widths[first:]) > WIDTH - 22:
        first += 1
    body, x = (svg.text(2, 18, "…"), 20.0) if first else ("", 2.0)
    for label, number, colour, width in list(zip(labels, below, colours, widths, strict=True))[
        first:
    ]:
        body += svg.rect(x, 1, width - 4, 24, colour, 0.3, ' rx="4"')
        body += svg.text(x + width / 2 - 2, 18, label, anchor="middle")
        body += svg.text(x + width / 2 - 2, 40, number, size=12, anchor="middle", faint=True)
        x += width
    return Picture(body, WIDTH, 48, tr("Tokens: {}.", " ".join(labels[first:])))


def show_tokens(model: Model, text: str) -> Picture:
    """The tokens of a text, each over its id."""
    ids = model.encode(text)
    return chips([model.token(i) for i in ids], [str(i) for i in ids], [svg.KEPT] * len(ids))
