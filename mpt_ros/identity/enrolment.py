"""Making a voiceprint from speech, or adding to one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mpt_ros.cues import RATE
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.encoder import shipped
from mpt_ros.identity.features import mel_powers, paper_cepstra
from mpt_ros.identity.mixture import Mixture
from mpt_ros.identity.segments import SEGMENT, segments
from mpt_ros.identity.store import Store
from mpt_ros.identity.voiceprint import Embedding, Voiceprint, clean_name
from mpt_ros.models.speech import WINDOW, speech_in

LEAST_SPEECH = 5.0  # s; 10 s of talking has more
RENDITIONS = 160  # segments that are encoded, with repeats where there are fewer
AS_RECORDED = 5  # one in so many is left as it is, and the rest cross simulated rooms
PAPER_COMPONENTS = 16
PAPER_SEGMENTS = 30  # the most that D'Arca's model is fitted to, which makes 60 s
MOST_EARLIER_FRAMES = 10  # times the new ones, that stand for what a print held before


def enrol(store: Store, name: str, recordings: Sequence[Array]) -> Voiceprint:
    """Add 16 kHz mono recordings of one person to the store."""
    name = clean_name(name)
    pieces, seconds = _speech_of(recordings)
    rng = np.random.default_rng(0)
    embeddings = _embed(pieces, rng)
    apart = pieces[::2]  # as they overlap by half
    frames = np.concatenate([paper_cepstra(mel_powers(piece)) for piece in apart[:PAPER_SEGMENTS]])

    def added_to(old: Voiceprint | None) -> Voiceprint:
        if old is None:
            return Voiceprint(name, seconds, embeddings, Mixture.fit(frames, PAPER_COMPONENTS))
        merged = {key: _merged(old.embeddings.get(key), new) for key, new in embeddings.items()}
        earlier = old.paper.sample(round(len(frames) * min(old.seconds / seconds, MOST_EARLIER_FRAMES)), rng)
        paper = Mixture.fit(np.vstack([earlier, frames]), PAPER_COMPONENTS)
        return Voiceprint(name, old.seconds + seconds, {**old.embeddings, **merged}, paper)

    return store.update(name, added_to)


def _speech_of(recordings: Sequence[Array]) -> tuple[list[Array], float]:
    """Return the segments that hold speech, overlapping by half, and the seconds of speech."""
    pieces = []
    seconds = 0.0
    for recording in recordings:
        is_speech = speech_in(recording)
        pieces += segments(recording, is_speech, hop=SEGMENT // 2)
        seconds += float(is_speech.sum()) * WINDOW / RATE
    if seconds < LEAST_SPEECH or not pieces:
        raise InputError(
            f"The audio holds {seconds:.1f} s of speech, which is too little. Give 10 s or more of talking."
        )
    return pieces, seconds


def _embed(pieces: list[Array], rng: np.random.Generator) -> dict[str, Embedding]:
    encoder, _ = shipped()
    vectors = []
    for rendition, index in enumerate(np.resize(rng.permutation(len(pieces)), RENDITIONS)):
        heard = across_a_room(pieces[index], rng) if rendition % AS_RECORDED else pieces[index]
        vectors.append(encoder(mel_powers(heard)))
    return {
        key: Embedding(model, np.mean([each[key] for each in vectors], axis=0), len(pieces))
        for key, model in encoder.models.items()
    }


def _merged(old: Embedding | None, new: Embedding) -> Embedding:
    if old is None or old.model != new.model:
        return new
    count = old.segments + new.segments
    return Embedding(new.model, (old.segments * old.mean + new.segments * new.mean) / count, count)
