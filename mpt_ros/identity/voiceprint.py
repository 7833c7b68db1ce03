"""What is kept of a person's voice: averages over their speech, from which no audio can be rebuilt."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.background import shipped_encoder
from mpt_ros.identity.mixture import Mixture
from mpt_ros.identity.scoring import Sample

LONGEST_NAME = 64
BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"  # Hangul's fillers and Braille's space


@dataclass(frozen=True, eq=False)
class Embedding:
    """The mean of one kind of vector over the segments of a person's speech."""

    model: str  # what made the vectors
    mean: Array
    seconds: float


@dataclass(frozen=True, eq=False)
class Voiceprint:
    name: str
    seconds: float  # of speech
    embeddings: Mapping[str, Embedding]
    paper: Mixture  # D'Arca et al.'s model

    @cached_property
    def sample(self) -> Sample:
        """An embedding whose model this machine hasn't is left out, and the rest speak for the voice."""
        models = shipped_encoder().models
        usable = {key: each for key, each in self.embeddings.items() if models.get(key) == each.model}
        seconds = min((each.seconds for each in usable.values()), default=self.seconds)
        return Sample({key: each.mean for key, each in usable.items()}, seconds)


def spelling(name: str) -> str:
    """One spelling for a name however it was typed. A name is only ever text: never a path or a formula."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def clean_name(name: str) -> str:
    """Return that spelling, if it can be shown."""
    cleaned = spelling(name)
    is_printable = all(unicodedata.category(letter) not in ("Cc", "Cs") for letter in cleaned)
    is_visible = any(unicodedata.category(letter)[0] in "LNPS" and letter not in BLANK_LETTERS for letter in cleaned)
    if not (len(cleaned) <= LONGEST_NAME and is_printable and is_visible):
        raise InputError(f"{name[:80]!r} can't be a name. Give 1 to {LONGEST_NAME} printable characters.")
    return cleaned
