"""Quality against diversity, for a model of the story grammars."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ..models import stories
from ..models.protocol import Model
from .generation import generate_batch
from .metrics import ngrams, repeat_rate
from .sampler import Sampler

PROMPT, STORIES, TOKENS = "once", 100, 48
TRIGRAMS = 3000  # always the same number, since a longer text is bound to repeat more


class Scores(NamedTuple):
    grammatical: float  # share of the sentences
    diversity: float  # share of the 3-grams, across all stories, that are distinct
    repetition: float  # the mean 3-gram repeat rate within a story


def score_stories(texts: Sequence[Sequence[str]]) -> Scores:
    verdicts = [stories.is_grammatical(s) for text in texts for s in stories.sentences(text)]
    trigrams = [trigram for text in texts for trigram in ngrams(text, 3)][:TRIGRAMS]
    return Scores(
        grammatical=fmean(verdicts or [0]),
        diversity=len(set(trigrams)) / max(len(trigrams), 1),
        repetition=fmean(repeat_rate(text, 3) for text in texts),
    )


def score_sampler(model: Model, sampler: Sampler, *, seed: int = 0) -> Scores:
    """Scores for 100 continuations of "once"."""
    samples = generate_batch(model, [PROMPT] * STORIES, sampler, max_new_tokens=TOKENS, seed=seed)
    return score_stories([[PROMPT, *sample.tokens] for sample in samples])


def score_corpus(*, seed: int = 0) -> Scores:
    """The same scores for the grammar's own stories: what a perfect model would get."""
    texts = [story for story in stories.write(4 * STORIES, seed=seed) if story[0] == PROMPT]
    return score_stories([[*story, "[EOS]"][: TOKENS + 1] for story in texts[:STORIES]])
