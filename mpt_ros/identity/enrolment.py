"""Making a voiceprint from speech, or adding to one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress
from operator import add

import numpy as np

from mpt_ros.cues import RATE
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.background import shipped_encoder
from mpt_ros.identity.encoder import NEURAL, Encoder, Vectors
from mpt_ros.identity.mixture import Mixture
from mpt_ros.identity.scoring import Cohort, Sample, log_ratio
from mpt_ros.identity.segments import segments
from mpt_ros.identity.store import Store
from mpt_ros.identity.voiceprint import Embedding, Voiceprint, clean_name
from mpt_ros.identity.voices import CLUSTERING, Voices, with_segment
from mpt_ros.models.speech import WINDOW, speech_in

LEAST_SPEECH = 4.0  # s
MOST_SEGMENTS = 40  # of the recordings that are used
RENDITIONS = 5  # of each segment: one as it is, and the rest across simulated rooms
MOST_RENDITIONS = 50
SECOND_VOICE = 0.15  # the share of the speech at which another voice leaves it unclear who is meant
FEWEST_TO_SPLIT = 6  # segments, below which the halves of one voice are too short to be sure of
SAME_PERSON = 9.0  # the log-likelihood ratio above which a voice is surely that of someone who is enrolled
MATCH = 3.0  # and that speech needs to be added to a print, if there is enough and the neural embedding judges it
PAPER_COMPONENTS = 16
MOST_EARLIER_FRAMES = 10  # times the new ones, that stand for what a print held before


def enrol(store: Store, name: str, recordings: Sequence[Array], force: bool = False) -> Voiceprint:
    """Add 16 kHz mono recordings of one person to the store. `force` trusts that they are that person's."""
    name = clean_name(name)
    pieces, seconds = _speech_of(recordings)
    samples = [Sample.of(piece) for piece in pieces]
    kept = list(range(len(pieces))) if force else _main_voice(samples)
    sample = reduce(add, (samples[index] for index in kept))
    vectors = across_rooms([pieces[index] for index in kept], shipped_encoder())
    sample = replace(sample, vectors=vectors, seconds=seconds * len(kept) / len(pieces))

    def change(old: Voiceprint | None, prints: Sequence[Voiceprint]) -> Voiceprint:
        if not force:
            check_voice(name, sample, prints, "--force")
        return added_to(old, name, sample)

    return store.update(name, change)


def check_voice(name: str, sample: Sample, prints: Sequence[Voiceprint], option: str) -> None:
    """Refuse one person under a second name, or a second person under one. `option` names the way to insist."""
    ratios = Cohort([voice.sample for voice in prints], are_stored=True).log_ratios(sample)
    by_name = dict(zip((voice.name for voice in prints), ratios.tolist(), strict=True))
    nearest = max(by_name, key=by_name.__getitem__, default=name)
    if nearest != name and by_name[nearest] > SAME_PERSON and by_name[nearest] > by_name.get(name, -np.inf) + MATCH:
        raise InputError(
            f"This is the voice of {nearest}, who is enrolled. Rename or forget {nearest}, "
            f"or give {option} if it is someone else."
        )
    is_judged_well = any(voice.name == name and NEURAL in voice.sample.vectors for voice in prints)
    if by_name.get(name, np.inf) < (MATCH if is_judged_well and sample.seconds >= LEAST_SPEECH else 0.0):
        raise InputError(
            f"{name} is enrolled with a voice that this doesn't match. Choose another name, forget {name} first, "
            f"or give {option} if it is the same person."
        )


def added_to(old: Voiceprint | None, name: str, sample: Sample) -> Voiceprint:
    models = shipped_encoder().models
    embeddings = {key: Embedding(models[key], vector, sample.seconds) for key, vector in sample.vectors.items()}
    if old is None:
        return Voiceprint(name, sample.seconds, embeddings, Mixture.fit(sample.frames, PAPER_COMPONENTS))
    merged = {key: _merged(old.embeddings.get(key), new) for key, new in embeddings.items()}
    count = round(len(sample.frames) * min(old.seconds / sample.seconds, MOST_EARLIER_FRAMES))
    paper = Mixture.fit(np.vstack([old.paper.sample(count, np.random.default_rng(0)), sample.frames]), PAPER_COMPONENTS)
    return Voiceprint(name, old.seconds + sample.seconds, {**old.embeddings, **merged}, paper)


def across_rooms(pieces: Sequence[Array], encoder: Encoder) -> Vectors:
    """Return the mean embeddings in many rooms, as a robot will hear the voice."""
    rng = np.random.default_rng(0)
    renditions = []
    order = np.resize(rng.permutation(len(pieces)), min(RENDITIONS * len(pieces), MOST_RENDITIONS))
    for count, index in enumerate(order.tolist()):
        heard = across_a_room(pieces[index], rng) if count % RENDITIONS else pieces[index]
        renditions.append(encoder(heard))
    return {key: np.mean([each[key] for each in renditions], axis=0) for key in renditions[0]}


def _speech_of(recordings: Sequence[Array]) -> tuple[list[Array], float]:
    """Return some of the segments that hold speech, from all over the recordings, and the seconds of speech."""
    pieces = []
    seconds = 0.0
    for recording in recordings:
        is_speech = speech_in(recording)
        pieces += segments(recording, is_speech)
        seconds += float(is_speech.sum()) * WINDOW / RATE
    if seconds < LEAST_SPEECH or not pieces:
        raise InputError(
            f"The audio holds {seconds:.1f} s of speech, which is too little. Give {LEAST_SPEECH:g} s or more."
        )
    return pieces[:: -(-len(pieces) // MOST_SEGMENTS)], seconds


def _main_voice(samples: list[Sample]) -> list[int]:
    """Return the indices of the segments that are in the voice which talks most."""
    voices: Voices = ()
    for index, sample in enumerate(samples):
        voices = with_segment(voices, sample, index)
    main, *others = sorted((voice.sample for voice in voices), key=lambda sample: -sample.seconds)
    kept = [index for index, sample in enumerate(samples) if not others or log_ratio(main, sample) > 0]
    has_others = sum(other.seconds for other in others) > SECOND_VOICE * sum(sample.seconds for sample in samples)
    if has_others or _splits_in_two([samples[index] for index in kept]):
        raise InputError(
            "The audio holds more than one voice. Choose one person's part with --start and --end, "
            "or give --force if it is all theirs."
        )
    return kept


def _splits_in_two(samples: list[Sample]) -> bool:
    """Two similar voices may pass for one segment by segment. Pooled on each side of their main axis, they don't."""
    if len(samples) < FEWEST_TO_SPLIT or NEURAL not in samples[0].vectors:
        return False
    vectors = np.array([sample.projected[NEURAL] for sample in samples])
    sides = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, 0] > 0
    if min(sides.mean(), 1 - sides.mean()) <= SECOND_VOICE:
        return False
    first, second = (reduce(add, compress(samples, side)) for side in (sides, ~sides))
    return log_ratio(first, second) < CLUSTERING.same_above


def _merged(old: Embedding | None, new: Embedding) -> Embedding:
    if old is None or old.model != new.model:
        return new
    seconds = old.seconds + new.seconds
    return Embedding(new.model, (old.seconds * old.mean + new.seconds * new.mean) / seconds, seconds)
