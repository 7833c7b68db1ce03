"""Who is on each track (after D'Arca et al., section 2.4).

A person outlasts their tracks. Voices and appearance are evidence of which person each track is, and one one-to-one
assignment uses it all, with someone new as an option for every track. It never changes a track's id.
"""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from mpt_ros.cues import SECOND
from mpt_ros.geometry.pose import Array
from mpt_ros.stage import Ids
from mpt_ros.tracking.appearance import Appearance, log_ratio
from mpt_ros.tracking.measurement import Sense
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.track import Track

FORBIDDEN = -1e6  # log odds


@dataclass(eq=False)
class Identity:
    """A person. One who is enrolled has no id until they are first recognised."""

    id: int = 0
    name: str = ""
    appearance: Appearance | None = None  # on their last track that has ended
    lost_at: int = 0  # when that was


@dataclass(eq=False)
class _Dossier:
    """What is known of who is on one track."""

    identity: Identity | None = None
    unrecognised: Identity | None = None  # who they were before their name, until that is proven
    voice: dict[str, float] = field(default_factory=dict)  # the log-likelihood ratio of each name
    likeness: float = 0.0  # how much the appearance with which the identity was taken holds it
    companions: set[_Dossier] = field(default_factory=set)  # of the tracks that are known to be someone else's

    def was_beside(self, identity: Identity) -> bool:
        return any(companion.identity is identity for companion in self.companions)


class Persons:
    def __init__(self, models: Models, ids: Ids) -> None:
        self._model = models.identity
        self._appearance_model = models.appearance
        self._ids = ids
        self._enrolled: dict[str, Identity] = {}
        self._remembered: list[Identity] = []  # those on no track whose appearance is known
        self._dossiers: dict[Track, _Dossier] = {}
        self._due = 0

    def on(self, track: Track) -> Identity:
        identity = self._dossiers[track].identity
        assert identity is not None, "`assign` gives every confirmed track one"
        return identity

    def track_of(self, name: str) -> Track | None:
        identity = self._enrolled.get(name)
        return self._holders().get(identity) if identity else None

    def enrol(self, names: Sequence[str]) -> None:
        """Say who is enrolled now. Someone whose voice is forgotten loses their name, and keeps their id."""
        for name in self._enrolled.keys() - set(names):
            self._enrolled.pop(name).name = ""
            for dossier in self._dossiers.values():
                dossier.voice.pop(name, None)
        for name in names:
            self._enrolled.setdefault(name, Identity(name=name))

    def hear(self, track: Track, names: Sequence[str], log_ratios: Array, weight: float) -> None:
        """Add the scores of a segment of a track's speech, of which the share `weight` is new."""
        model = self._model
        excess = max(0.0, float(log_ratios.max()) - model.greatest_score)
        evidence = weight * np.maximum(log_ratios - excess, -model.greatest_score)
        dossier = self._dossiers[track]
        voice = dossier.voice
        for name, value in zip(names, evidence.tolist(), strict=True):
            voice[name] = min(max(voice.get(name, 0.0) + value, model.least_voice), model.most_voice)
        if dossier.identity and voice.get(dossier.identity.name, 0.0) > model.proven_voice:
            dossier.unrecognised = None
        self._due = 0

    def assign(self, tracks: Sequence[Track], now: int) -> list[Track]:
        """Give each confirmed track a person. Return the tracks whose person has turned up on another."""
        self._note_changes(tracks, now)
        if now < self._due:
            return []
        self._due = now + round(self._model.period * SECOND)
        self._forget(now)
        self._note_companions(tracks)
        holders = self._holders()
        candidates = self._candidates(holders)
        chosen = self._choose(tracks, candidates, holders) if candidates else {}

        takers = {identity: self._dossiers[track] for track, identity in chosen.items()}
        superseded = []
        for track in tracks:
            dossier = self._dossiers[track]
            former = dossier.identity
            taker = takers.get(former) if former else None
            if track in chosen:
                if dossier.unrecognised and chosen[track] is not former:
                    self._withdraw(dossier)
            elif taker and taker not in dossier.companions and not track.is_seen and track.speaking < 0.5:
                superseded.append(track)
            elif former is None or former.name or taker:
                self._withdraw(dossier)
                if taker:  # both go on, so they are two people, and must not pass one person back and forth
                    taker.companions.add(dossier)
                    dossier.companions.add(taker)
        for track, identity in chosen.items():
            self._recognise(track, identity, holders, takers.keys())
        for track in superseded:
            self._dossiers.pop(track).companions.clear()
        return superseded

    def _withdraw(self, dossier: _Dossier) -> None:
        """Make a track nobody known. If a name had taken its person's id, that comes back."""
        own = dossier.unrecognised or Identity(self._ids.issue("person"))
        if dossier.identity is not None and dossier.identity.id == own.id:
            dossier.identity.id = 0
        dossier.identity = own
        dossier.unrecognised = None

    def _note_changes(self, tracks: Sequence[Track], now: int) -> None:
        for track in [track for track in self._dossiers if track not in tracks]:
            dossier = self._dossiers.pop(track)
            dossier.companions.clear()
            identity = dossier.identity
            if identity is not None and track.colour is not None:
                identity.appearance = track.appearance
                identity.lost_at = now
                self._remembered.append(identity)
            self._due = 0
        for track in tracks:
            if track not in self._dossiers:
                self._dossiers[track] = _Dossier()
                self._due = 0

    def _note_companions(self, tracks: Sequence[Track]) -> None:
        """Only faces count, as the Siamese maps alone may hold a track on someone who has another."""
        faces = (track for track in tracks if (glimpse := track.glimpse) and glimpse.has_face)
        for track, other in permutations(faces, 2):
            if track.since(Sense.SIGHT) == other.since(Sense.SIGHT):
                self._dossiers[track].companions.add(self._dossiers[other])

    def _forget(self, now: int) -> None:
        for identity in list(self._remembered):
            if now - identity.lost_at > self._model.memory * SECOND:
                identity.appearance = None
                self._remembered.remove(identity)

    def _holders(self) -> dict[Identity, Track]:
        return {dossier.identity: track for track, dossier in self._dossiers.items() if dossier.identity}

    def _candidates(self, holders: dict[Identity, Track]) -> list[Identity]:
        """Return everyone for whom there may be a case, on some track."""
        heard = {name for dossier in self._dossiers.values() for name, value in dossier.voice.items() if value > 0}
        held = (identity for identity, track in holders.items() if identity.name or not track.is_seen)
        return list(dict.fromkeys([*(self._enrolled[name] for name in sorted(heard)), *held, *self._remembered]))

    def _choose(
        self, tracks: Sequence[Track], candidates: list[Identity], holders: dict[Identity, Track]
    ) -> dict[Track, Identity]:
        """Return the likeliest assignment, less the changes that some other one nearly equals."""
        known = [[self._log_odds(track, identity, holders) for identity in candidates] for track in tracks]
        someone_new = np.where(np.eye(len(tracks), dtype=bool), 0.0, FORBIDDEN)
        odds = np.hstack([np.reshape(known, (len(tracks), len(candidates))), someone_new])
        rows, columns = linear_sum_assignment(odds, maximize=True)
        chosen = {}
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            if column >= len(candidates):
                continue
            is_kept = holders.get(candidates[column]) is tracks[row]
            if is_kept or odds[rows, columns].sum() - _best_without(odds, row, column) >= self._model.margin:
                chosen[tracks[row]] = candidates[column]
        return chosen

    def _log_odds(self, track: Track, identity: Identity, holders: dict[Identity, Track]) -> float:
        """Return the log odds that a track is that person, rather than someone new."""
        model = self._model
        dossier = self._dossiers[track]
        holder = holders.get(identity)
        voice = 0.0
        if identity.name:
            prior = model.name_prior - model.crowding * math.log(len(self._enrolled))
            voice = prior + dossier.voice.get(identity.name, 0.0)
        if holder is track:
            # A track that may not exist has less of a hold. A nameless person is just its `someone new`.
            held = track.existence * (voice + model.keep)
            return held if identity.name else FORBIDDEN
        mistaken = model.displacement * (self._hold(holder, identity) if holder else 1.0)
        if dossier.was_beside(identity):  # however alike the two look, only a mistake can make this track that person
            return voice + mistaken if identity.name else FORBIDDEN
        likeness = self._likeness(track, identity, holder)
        if holder is None:
            return voice + likeness
        has_gone = 1 - holder.existence * math.exp(-holder.unsensed / model.unsensed_time)
        return voice + math.log(has_gone * math.exp(likeness) + math.exp(mistaken))

    def _hold(self, holder: Track, identity: Identity) -> float:
        """Return how firmly a track has its person, from 0 to 1."""
        if not identity.name:
            return 1.0
        dossier = self._dossiers[holder]
        evidence = dossier.voice.get(identity.name, 0.0) + dossier.likeness
        return min(max(evidence / self._model.sure_hold, 0.0), 1.0)

    def _likeness(self, track: Track, identity: Identity, holder: Track | None) -> float:
        """Return the evidence of appearance. A stranger is likelier than a return, which a match must outweigh."""
        known = holder.appearance if holder else identity.appearance
        if known is None:
            return 0.0
        evidence = log_ratio(known, track.appearance, self._appearance_model)
        return max(evidence - self._model.look_alike, min(evidence, 0.0), self._model.least_likeness)

    def _recognise(
        self, track: Track, identity: Identity, holders: dict[Identity, Track], taken: Container[Identity]
    ) -> None:
        dossier = self._dossiers[track]
        former = dossier.identity
        if identity is former:
            return
        if former is not None and not former.name and identity.name and former not in taken:
            dossier.unrecognised = former
        if not identity.id:  # someone who is named for the first time keeps their id
            identity.id = former.id if former and not former.name else self._ids.issue("person")
        likeness = self._likeness(track, identity, holders.get(identity))
        dossier.likeness = min(max(likeness, 0.0), self._model.look_hold)
        dossier.identity = identity
        if identity in self._remembered:
            self._remembered.remove(identity)


def _best_without(odds: Array, row: int, column: int) -> float:
    others = odds.copy()
    others[row, column] = FORBIDDEN
    return float(others[linear_sum_assignment(others, maximize=True)].sum())
