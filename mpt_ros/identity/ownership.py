"""Which of the voices on a track is its person's own.

A track also hears a neighbour whom the array can't resolve, or a television behind them. So the evidence for a name is
a mixture, Σ w L, over its voices: L is a voice's likelihood ratio, and w the probability that it is the person's.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from mpt_ros.geometry.pose import Array
from mpt_ros.identity.gallery import Gallery
from mpt_ros.identity.listener import Listener
from mpt_ros.identity.scoring import log_ratio
from mpt_ros.identity.voices import Voice, Voices


@dataclass(frozen=True)
class OwnershipModel:
    full_claim: float = 6.0  # s of a voice, beyond which more doesn't make it likelier to be the person's
    claim_power: float = 3.0  # of its seconds, to which w is proportional
    surest: float = 8.0  # the log odds of a name that one voice can give
    sure: float = 3.0  # the log odds of the person's name, above which a voice that is unlike it is someone else's


OWNERSHIP = OwnershipModel()


@dataclass(frozen=True, eq=False)
class Ownership:
    own: Voice | None
    candidates: Voices  # that may be their own
    superseded: Voices  # that were of someone who was on the track earlier
    log_ratios: Array  # for each of the gallery's names
    is_other_voice: bool = False  # the latest is of someone who has no track
    owner: int = 0  # the other track whose voice the latest is


def judge(listener: Listener, listeners: Mapping[int, Listener], gallery: Gallery) -> Ownership:
    """`listeners` are everyone's, by track."""
    others = [other for other in listeners.values() if other is not listener]
    owners = {voice: _owner(voice, listener, others) for voice in listener.voices}
    unowned = [voice for voice, owner in owners.items() if not owner]
    superseded = tuple(voice for voice in unowned[:-1] if _is_superseded(voice, listener, others))
    candidates = tuple(voice for voice in unowned if voice not in superseded)
    owner = owners[listener.voices[-1]] if listener.voices else 0
    if not candidates:
        return Ownership(None, (), (), np.zeros(len(gallery.names)), owner=owner)

    ratios = np.array([_bounded(gallery.log_ratios(voice.sample), gallery) for voice in candidates])
    claims = OWNERSHIP.claim_power * np.log([min(voice.seconds, OWNERSHIP.full_claim) for voice in candidates])
    weighted = ratios + (claims - logsumexp(claims))[:, None]
    posteriors = np.exp(claims - logsumexp(claims)) + np.exp(weighted + gallery.log_prior).sum(axis=1)
    log_ratios = logsumexp(weighted, axis=0)

    is_other_voice = False
    if not owner and listener.person.name in gallery.names:
        name = gallery.names.index(listener.person.name)
        is_sure = log_ratios[name] + gallery.log_prior > OWNERSHIP.sure
        is_unlike = ratios[-1, name] + gallery.log_prior < 0
        is_other_voice = is_sure and is_unlike and not any(_same_voices(candidates[-1], other) for other in others)
    own = candidates[int(posteriors.argmax())]
    return Ownership(own, candidates, superseded, log_ratios, bool(is_other_voice), owner)


def _bounded(log_ratios: Array, gallery: Gallery) -> Array:
    """Lower the ratios that are above 0 together, so that their order stays."""
    excess = max(0.0, log_ratios.max(initial=0.0) + gallery.log_prior - OWNERSHIP.surest)
    least = np.minimum(log_ratios, 0.0)
    return np.maximum(log_ratios - excess, least)


def _same_voices(voice: Voice, other: Listener) -> list[Voice]:
    return [theirs for theirs in other.voices if log_ratio(voice.sample, theirs.sample) > 0]


def _owner(voice: Voice, listener: Listener, others: list[Listener]) -> int:
    """Return the rival track on which more of this voice has been heard, or 0."""
    for other in others:
        is_rival = other.person.id in listener.rivals or listener.person.id in other.rivals
        if is_rival and any(theirs.seconds > voice.seconds for theirs in _same_voices(voice, other)):
            return other.person.id
    return 0


def _is_superseded(voice: Voice, listener: Listener, others: list[Listener]) -> bool:
    """An earlier voice is no longer theirs if they have been out of sight since, or it has turned up elsewhere."""
    if listener.watched_since is None or listener.watched_since > voice.heard_at:
        return True
    distant = (other for other in others if other.person.id not in listener.rivals)
    return any(theirs.heard_at > voice.heard_at for other in distant for theirs in _same_voices(voice, other))
