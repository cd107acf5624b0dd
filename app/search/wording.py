"""Read a search's text: which words to look for, and which name colours."""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..catalogue.words import singular, words_of
from ..imaging.lab import lab


def _table(text: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in text.split())


# These are the colours of dyes and glazes, which are duller than those of the same names on the web.
COLOURS = _table("""
    black:1c1c1e white:f4f3ef grey:8c8c8c gray:8c8c8c charcoal:404245 anthracite:383b3e silver:bfc1c3
    cream:f1e7cf ivory:f3eedf ecru:e3d8c0 beige:d8c6a8 greige:b5ac9f taupe:968777 tan:c09a6b khaki:a69a6e
    brown:6f4a2f red:b3262a scarlet:c8281e crimson:a81c35 carmine:a01c34 burgundy:6a1f2e maroon:682228
    pink:e8a0b4 magenta:b82a7c fuchsia:c92f85 purple:68408a violet:7d52a8 mauve:a8829c lilac:bda5cf
    orange:e07a28 ochre:c8952e yellow:ecd040 green:4a8248 teal:26757c turquoise:3cb4b4 aqua:84cccc
    cyan:30b8d0 blue:3a68ac navy:1f2b4d indigo:303d6e
""")
THINGS = _table("""
    sand:d2bd96 cherry:9c1c2c ruby:97203a wine:70243a rose:d08590 blush:e3bcb6 coral:e8786a salmon:e89480
    peach:f0bc9c grape:5c3a63 plum:6a3a58 aubergine:482c44 mulberry:76344f lavender:b0a4d0 mandarin:ea8228
    paprika:b5452a rust:a04e28 terracotta:b8623f copper:b06c3c bronze:86663a chocolate:4c3024 caramel:b47c44
    mustard:cfa32c saffron:e5a823 amber:d8921f honey:d6a650 gold:c9a23f lemon:eee06a lime:a4c444
    olive:72703c moss:6e7a42 fern:66854f sage:9aa88c mint:b0dcc4 emerald:1c7c54 jade:3f9678 pine:2c5440
    pistachio:a9c08a midnight:1f2740 denim:4f6c91 sky:9cc4e4 cornflower:6f93d6 cobalt:1e4ca4 sapphire:20488f
    duckegg:b4d2cc slate:5e6872 pewter:8b8d8c graphite:4a4c50
""")
"""Words that name a colour only where no plain colour does: "slate tiles", but "green slate"."""
_SHADES = {"light": 20, "pale": 25, "dark": -20, "deep": -15}
"""What each adds to the L* of the colour after it."""
_FILLERS = frozenset(
    [
        "a",
        "an",
        "and",
        "but",
        "color",
        "colour",
        "for",
        "in",
        "like",
        "of",
        "one",
        "or",
        "please",
        "some",
        "that",
        "the",
        "this",
        "with",
    ]
)
_HEX = re.compile(r"#([0-9a-fA-F]{6})\b")
_MAX_WORDS = 12


@dataclass(frozen=True)
class Wording:
    """A search's text, understood."""

    text: str
    words: list[str]
    """All that are worth looking for."""
    others: list[str]
    """Those of them that are not about colour."""
    colours: list[Floats]
    """In L*a*b*."""
    may_be_things: bool
    """Whether the colours were named only by things, such as "slate", which may be meant as such."""

    @classmethod
    def of(cls, text: str) -> "Wording":
        """Understand a text."""
        colours = [_lab(code) for code in _HEX.findall(text)]
        everything = words_of(_HEX.sub(" ", text))
        words = [word for word in everything if word not in _FILLERS] or ([] if colours else everything)
        words = words[:_MAX_WORDS]
        stems = [singular(word) for word in words]
        is_plain = bool(colours) or any(stem in COLOURS for stem in stems)
        about_colour = set()
        for at, stem in enumerate(stems):
            following = stems[at + 1] if at + 1 < len(stems) else ""
            if at in about_colour or not (
                stem in COLOURS or (stem in THINGS and (not is_plain or following in COLOURS))
            ):
                continue
            about_colour.add(at)
            colour = _lab((COLOURS | THINGS)[stem])
            if following in ("green", "blue", "red", "yellow", "pink", "grey", "brown") and stem in (
                *THINGS,
                "navy",
            ):
                about_colour.add(at + 1)  # "Sage green" is one colour.
            if at and stems[at - 1] in _SHADES:
                about_colour.add(at - 1)
                colour = _shaded(colour, _SHADES[stems[at - 1]])
            colours.append(colour)
        others = [word for at, word in enumerate(words) if at not in about_colour]
        return cls(text, words, others, colours[:_MAX_WORDS], bool(colours) and not is_plain)


def _lab(code: str) -> Floats:
    return 100 * lab(np.frombuffer(bytes.fromhex(code), np.uint8)[None, None]).ravel()


def _shaded(colour: Floats, step: float) -> Floats:
    """Lighter or darker, and so less strong."""
    return np.array([np.clip(colour[0] + step, 8, 95), *(0.7 * colour[1:])], np.float32)
