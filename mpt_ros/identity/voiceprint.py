"""What is kept of a person's voice: averages over their speech, from which no audio can be rebuilt."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.mixture import Mixture

LONGEST_NAME = 64


@dataclass(frozen=True, eq=False)
class Embedding:
    """The mean of one kind of vector over the segments of a person's speech."""

    model: str  # what made the vectors
    mean: Array
    segments: int


@dataclass(frozen=True, eq=False)
class Voiceprint:
    name: str
    seconds: float  # of speech
    embeddings: Mapping[str, Embedding]
    paper: Mixture  # D'Arca et al.'s model


def clean_name(name: str) -> str:
    """One spelling for a name however it was typed. A name is only ever text: never a path or a formula."""
    cleaned = " ".join(unicodedata.normalize("NFC", name).split())
    is_printable = all(unicodedata.category(letter) not in ("Cc", "Cs") for letter in cleaned)
    if not (0 < len(cleaned) <= LONGEST_NAME and is_printable):
        raise InputError(f"{name[:80]!r} can't be a name. Give 1 to {LONGEST_NAME} printable characters.")
    return cleaned
