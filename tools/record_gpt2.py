"""Record GPT-2's whole next-token distribution for a few prompts: python -m tools.record_gpt2"""

import numpy as np

import toygpt_nb as tg
from toygpt_nb.models import recorded

NAMED = 5000  # tokens whose text is kept
PROMPTS = [
    "The President of the United",
    "Thank you very",
    "To be or not to",
    "The capital of France is",
    "I ate the pizza while it was still",
    "The cat sat on the",
    'She said, "I never',
    "My name is",
]


def main() -> None:
    model = tg.load_model("openai-community/gpt2")
    logits = {prompt: tg.next_logits(model, prompt).astype(np.float64) for prompt in PROMPTS}
    prompts = sorted(PROMPTS, key=lambda prompt: tg.entropy(tg.softmax(logits[prompt])))
    gaps, tokens = [], []
    for prompt in prompts:
        order = np.argsort(-logits[prompt], kind="stable")
        below_best = np.round((logits[prompt].max() - logits[prompt][order]) / recorded.UNIT)
        gaps.append(np.diff(below_best, prepend=0).astype(np.int32))
        tokens.append([model.token(token_id) for token_id in order[:NAMED]])
        print(f"{tg.entropy(tg.softmax(logits[prompt])):6.2f} bits  {prompt}")
    np.savez_compressed(recorded.PATH, prompts=prompts, gaps=gaps, tokens=tokens)


if __name__ == "__main__":
    main()
