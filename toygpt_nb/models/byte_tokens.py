"""GPT-2's tokens, which are runs of bytes."""

import codecs
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from .. import checks

END = "<|endoftext|>"

# GPT-2's files spell each byte as one visible character: itself if it has one, else from U+0100 on.
VISIBLE = [b for b in range(256) if chr(b).isprintable() and b != ord(" ")]
BYTE_OF = {chr(b): b for b in VISIBLE} | {
    chr(256 + n): b for n, b in enumerate(b for b in range(256) if b not in VISIBLE)
}


class ByteTokenizer:
    """A token is a run of bytes, so any text can be written, and a token can be half a letter."""

    def __init__(self, folder: Path) -> None:
        self.bpe = read_tokenizer(folder)
        self.size = self.bpe.get_vocab_size()
        self.eos_id = self.bpe.token_to_id(END)
        if self.eos_id is None:
            raise ValueError(f"its tokenizer has no {END}")

    def __len__(self) -> int:
        return self.size

    def encode(self, text: str) -> list[int]:
        return self.bpe.encode(text, add_special_tokens=False).ids

    def bytes_of(self, token_id: int) -> bytes:
        checks.whole("a token id", token_id, 0, self.size - 1)
        spelled = self.bpe.id_to_token(int(token_id))
        return b"".join(bytes([BYTE_OF[c]]) if c in BYTE_OF else c.encode() for c in spelled)

    def spell(self, ids: Sequence[int]) -> list[str]:
        """A letter that spans tokens appears with the last of them."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        return [decoder.decode(self.bytes_of(t), n == len(ids)) for n, t in enumerate(ids, 1)]

    def token(self, token_id: int) -> str:
        return self.bytes_of(token_id).decode("utf-8", "backslashreplace")

    def unknown_words(self, text: str) -> list[str]:
        return []


def read_tokenizer(folder: Path) -> Any:
    if (folder / "vocab.json").exists() and not (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_str(join_two_files(folder))
        tokenizer.add_special_tokens([END])
    else:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # Since tokenizers 1.0, only a compiled tokenizer can encode.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def join_two_files(folder: Path) -> str:
    """Older versions of transformers save vocab.json and merges.txt, and no tokenizer.json."""
    vocab = json.loads((folder / "vocab.json").read_bytes())
    lines = (folder / "merges.txt").read_text(encoding="utf-8").splitlines()
    merges = [line for line in lines if line and not line.startswith("#version")]
    split = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    model = {"type": "BPE", "vocab": vocab, "merges": merges}
    return json.dumps({"version": "1.0", "pre_tokenizer": split, "model": model})
