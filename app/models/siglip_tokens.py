"""Cut text into SigLIP's tokens: the likeliest pieces under a unigram model (Kudo 2018)."""

import string
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..arrays import Integers

_LENGTH = 64
_END, _FIRST_BYTE = 1, 3
_BYTES_SCORE = -100
_LONGEST_PIECE = 16
_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Tokeniser:
    """`pieces` are the vocabulary in order, each with its log probability."""

    def __init__(self, pieces: Sequence[tuple[str, float]]) -> None:
        # Control pieces and bytes score 0, and no text spells them.
        self._pieces = {piece: (token, score) for token, (piece, score) in enumerate(pieces) if score}

    def __call__(self, text: str) -> Integers:
        """64 tokens, filled up with the one that ends a text."""
        words = unicodedata.normalize("NFKC", text.lower().translate(_PUNCTUATION)).split()
        tokens = [token for word in words for token in self._cut(f"▁{word}")][: _LENGTH - 1]
        return np.array(tokens + [_END] * (_LENGTH - len(tokens)))

    def _cut(self, word: str) -> list[int]:
        best: list[tuple[float, list[int]]] = [(0, [])]
        for end in range(1, len(word) + 1):
            # A character that no piece has is spelt in bytes.
            spelt = [_FIRST_BYTE + byte for byte in word[end - 1].encode(errors="replace")]
            ways = [(best[-1][0] + _BYTES_SCORE, [*best[-1][1], *spelt])]
            ways += [
                (best[start][0] + piece[1], [*best[start][1], piece[0]])
                for start in range(max(0, end - _LONGEST_PIECE), end)
                if (piece := self._pieces.get(word[start:end]))
            ]
            best.append(max(ways, key=lambda way: way[0]))
        return best[-1][1]
