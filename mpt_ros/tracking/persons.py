"""Who is on each track (after D'Arca et al., section 2.4).

A person outlasts their tracks. Voices and appearance are evidence of which person each track is, and one one-to-one
assignment uses it all, with someone new as an option for every track. It never changes a track's id.
"""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from mpt_ros.cues import SECOND, VoiceScores
from mpt_ros.geometry.pose import Array
from mpt_ros.stage import Ids
from mpt_ros.tracking.appearance import Appearance, log_ratio
from mpt_ros.tracking.measurement import Sense
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.track import Track

FORBIDDEN = -1e6  # log odds
CORROBORATION = 3.0  # the most times that a person's earlier speech multiplies their voiceprint's evidence


@dataclass(eq=False)
class Identity:
    """A person. One who is enrolled has no id until they are first recognised."""

    id: int = 0
    name: str = ""
    appearance: Appearance | None = None  # on their last track that has ended
    lost_at: int = 0  # when they were last lost


@dataclass(eq=False)
class _Dossier:
    """What is known of who is on one track."""

    identity: Identity | None = None
    unrecognised: Identity | None = None  # who they were before their name, until that is proven
    names: dict[str, float] = field(default_factory=dict)  # the log-likelihood ratio of each, by the track's voice
    persons: Mapping[int, float] = field(default_factory=dict)  # likewise of each person who has been heard before
    other_voice_until: int = 0
    grounds: float = 0.0  # the log odds, before any voice, with which the identity was taken
    margin: float = 0.0  # the log odds of its name against the next best assignment
    companions: set[_Dossier] = field(default_factory=set)  # of the tracks that are known to be someone else's

    def voice(self, identity: Identity) -> float:
        """Return the log-likelihood ratio. What someone said earlier adds to a voiceprint that agrees with it."""
        if not identity.name:
            return self.persons.get(identity.id, 0.0)
        by_print = self.names.get(identity.name, 0.0)
        return max(by_print, min(self.persons.get(identity.id, 0.0), CORROBORATION * by_print))

    @property
    def support(self) -> float:
        """The log odds of its identity, against someone new."""
        return self.grounds + self.voice(self.identity) if self.identity else 0.0

    @property
    def is_named_by_voice(self) -> bool:
        return self.identity is not None and bool(self.identity.name) and self.voice(self.identity) > 0

    def was_beside(self, identity: Identity) -> bool:
        return any(companion.identity is identity for companion in self.companions)


class Persons:
    """`memory` is the seconds for which someone who is lost is remembered."""

    def __init__(self, models: Models, ids: Ids, memory: float) -> None:
        self.remembers_since = 0  # a stamp: whoever was lost then or earlier is forgotten
        self._memory = round(memory * SECOND)
        self._model = models.identity
        self._appearance_model = models.appearance
        self._ids = ids
        self._enrolled: dict[str, Identity] = {}
        self._remembered: list[Identity] = []  # those on no track, in the order in which they were lost
        self._dossiers: dict[Track, _Dossier] = {}
        self._due = 0

    def on(self, track: Track) -> Identity:
        identity = self._dossiers[track].identity
        assert identity is not None, "`assign` gives every confirmed track one"
        return identity

    def name_probability(self, track: Track) -> float:
        return float(expit(self._dossiers[track].margin)) if self.on(track).name else 0.0

    def have_two_names(self, first: Track, second: Track) -> bool:
        """Return whether each is named by its own speech. A name that only a look has given proves nothing."""
        return all(track in self._dossiers and self._dossiers[track].is_named_by_voice for track in (first, second))

    def has_other_voice(self, track: Track, now: int) -> bool:
        return now < self._dossiers[track].other_voice_until

    def forget_until(self, stamp: int) -> None:
        """Forget whoever was lost then or earlier. Those who are enrolled keep their names and ids."""
        self.remembers_since = max(self.remembers_since, stamp)
        while self._remembered and self._remembered[0].lost_at <= self.remembers_since:
            self._remembered.pop(0).appearance = None

    def enrol(self, names: Sequence[str]) -> None:
        """Say who is enrolled now. Someone whose voice is forgotten loses their name, and keeps their id."""
        for name in self._enrolled.keys() - set(names):
            identity = self._enrolled.pop(name)
            identity.name = ""
            for dossier in self._dossiers.values():
                dossier.names.pop(name, None)
                if dossier.identity is identity:
                    dossier.grounds = 0.0
                    dossier.unrecognised = None
        for name in names:
            if name not in self._enrolled:
                self._enrolled[name] = Identity(name=name)

    def hear(self, track: Track, scores: VoiceScores) -> None:
        """Take the evidence of all a track's speech so far, in place of the earlier."""
        dossier = self._dossiers[track]
        dossier.names = dict(zip(scores.names, scores.log_ratios.tolist(), strict=True))
        dossier.persons = scores.persons
        lasts = round(self._model.other_voice_time * SECOND)
        dossier.other_voice_until = scores.end + lasts if scores.is_other_voice else 0
        if dossier.identity and dossier.identity.name and dossier.support > self._model.proven:
            dossier.unrecognised = None
        self._due = 0

    def assign(self, tracks: Sequence[Track], now: int) -> list[Track]:
        """Give each confirmed track a person. Return the tracks whose person has turned up on another."""
        self._note_changes(tracks, now)
        surplus = self._remembered[: -self._model.most_remembered]
        self.forget_until(max(now - self._memory, surplus[-1].lost_at if surplus else 0))
        if now < self._due:
            return []
        self._due = now + round(self._model.period * SECOND)
        self._note_companions(tracks)
        holders = self._holders()
        candidates = self._candidates(holders)
        chosen = self._choose(tracks, candidates, holders) if candidates else {}

        grounds = {track: self._first_grounds(track, identity, holders) for track, identity in chosen.items()}
        takers = {identity: self._dossiers[track] for track, identity in chosen.items()}
        superseded = []
        for track in tracks:
            dossier = self._dossiers[track]
            former = dossier.identity
            taker = takers.get(former) if former else None
            if track in chosen:
                if dossier.unrecognised and chosen[track] is not former:
                    self._withdraw(dossier)
                if former and former.name and former.id and not taker:
                    self._remember(former, now)
            elif taker and taker not in dossier.companions and not track.is_seen and track.speaking < 0.5:
                superseded.append(track)
            elif former is None or former.name or taker or dossier.support + self._model.keep < 0:
                self._withdraw(dossier)
                if former and former.id and not taker:
                    self._remember(former, now)
                if taker:  # both go on, so they are two people, and must not pass one person back and forth
                    taker.companions.add(dossier)
                    dossier.companions.add(taker)
        for track, identity in chosen.items():
            self._recognise(track, identity, grounds[track], takers.keys())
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
        dossier.grounds = 0.0

    def _remember(self, identity: Identity, now: int) -> None:
        """Remember someone who is on no track any longer."""
        identity.lost_at = now
        self._remembered.append(identity)

    def _note_changes(self, tracks: Sequence[Track], now: int) -> None:
        for track in [track for track in self._dossiers if track not in tracks]:
            dossier = self._dossiers.pop(track)
            dossier.companions.clear()
            identity = dossier.identity
            if identity is not None:
                identity.appearance = track.appearance if track.colour is not None else identity.appearance
                self._remember(identity, now)
            self._due = 0
        for track in tracks:
            if track not in self._dossiers:
                self._dossiers[track] = _Dossier()
                self._due = 0

    def _note_companions(self, tracks: Sequence[Track]) -> None:
        """Only detections count, as the Siamese maps alone may hold a track on someone who has another."""
        faces = (track for track in tracks if (glimpse := track.glimpse) and glimpse.is_detected)
        for track, other in permutations(faces, 2):
            if track.since(Sense.SIGHT) == other.since(Sense.SIGHT):
                self._dossiers[track].companions.add(self._dossiers[other])

    def _holders(self) -> dict[Identity, Track]:
        return {dossier.identity: track for track, dossier in self._dossiers.items() if dossier.identity}

    def _candidates(self, holders: dict[Identity, Track]) -> list[Identity]:
        """Return everyone for whom there may be a case, on some track."""
        dossiers = self._dossiers.values()
        heard = {name for dossier in dossiers for name, value in dossier.names.items() if value > 0}
        held = (identity for identity, track in holders.items() if identity.name or not track.is_seen)
        return list(dict.fromkeys([*(self._enrolled[name] for name in sorted(heard)), *held, *self._remembered]))

    def _choose(
        self, tracks: Sequence[Track], candidates: list[Identity], holders: dict[Identity, Track]
    ) -> dict[Track, Identity]:
        """Return the likeliest assignment, less the changes that some other one nearly equals."""
        known = [self._row(track, candidates, holders) for track in tracks]
        someone_new = np.where(np.eye(len(tracks), dtype=bool), 0.0, FORBIDDEN)
        odds = np.hstack([np.reshape(known, (len(tracks), len(candidates))), someone_new])
        rows, columns = linear_sum_assignment(odds, maximize=True)
        chosen = {}
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            if column >= len(candidates):
                continue
            is_kept = holders.get(candidates[column]) is tracks[row]
            margin = float(odds[rows, columns].sum()) - _best_without(odds, row, column)
            if is_kept or margin >= self._model.margin:
                chosen[tracks[row]] = candidates[column]
                self._dossiers[tracks[row]].margin = margin - self._model.keep if is_kept else margin
        return chosen

    def _row(self, track: Track, candidates: list[Identity], holders: dict[Identity, Track]) -> list[float]:
        """Return each candidate's log odds. A name comes first, as a visitor who fits as well may be its owner."""
        dossier = self._dossiers[track]
        odds = [self._log_odds(track, identity, holders) for identity in candidates]
        may_be_named = any(value > 0 for value, identity in zip(odds, candidates, strict=True) if identity.name)
        handicap = -FORBIDDEN if may_be_named else max(dossier.support, 0.0)
        return [value if identity.name else value - handicap for value, identity in zip(odds, candidates, strict=True)]

    def _log_odds(self, track: Track, identity: Identity, holders: dict[Identity, Track]) -> float:
        """Return the log odds that a track is that person, rather than someone new."""
        dossier = self._dossiers[track]
        holder = holders.get(identity)
        if holder is track:
            return self._held(track)
        return dossier.voice(identity) + self._grounds(track, identity, holder)

    def _grounds(self, track: Track, identity: Identity, holder: Track | None) -> float:
        """Return those log odds before any voice. Someone who has just been here is likelier than other names."""
        model = self._model
        unseen = model.name_prior - math.log(len(self._enrolled)) if identity.name else FORBIDDEN
        mistaken = model.displacement * (self._hold(holder) if holder else 1.0)
        if self._dossiers[track].was_beside(identity):  # however alike the two look, only a mistake makes them one
            return unseen + mistaken
        if holder is None and identity not in self._remembered:
            return unseen
        likeness = self._likeness(track, holder.appearance if holder else identity.appearance)
        if holder is None:
            rank = len(self._remembered) - self._remembered.index(identity)
            returned = model.return_prior - math.log(max(rank / model.recent_leavers, 1.0))
            return max(returned + likeness, unseen + min(likeness, 0.0))
        if holder.is_seen:
            return model.return_prior + mistaken
        # If they have moved on from that track, then what held them there counts for this one too.
        has_gone = 1 - holder.existence * math.exp(-holder.unsensed / model.unsensed_time)
        carried = max(self._held(holder), 0.0)
        return model.return_prior + math.log(has_gone * math.exp(likeness + carried) + math.exp(mistaken))

    def _held(self, holder: Track) -> float:
        """Return a name's log odds on its own track, which has less of a hold if it may not exist."""
        if not self.on(holder).name:
            return FORBIDDEN  # a nameless person is just their track's `someone new`
        return holder.existence * (self._dossiers[holder].support + self._model.keep)

    def _hold(self, holder: Track) -> float:
        """Return how firmly a track has its person, from 0 to 1."""
        if not self.on(holder).name:
            return 1.0
        return min(max(self._dossiers[holder].support / self._model.sure_hold, 0.0), 1.0)

    def _likeness(self, track: Track, known: Appearance | None) -> float:
        if known is None:
            return 0.0
        return max(log_ratio(known, track.appearance, self._appearance_model), self._model.least_likeness)

    def _first_grounds(self, track: Track, identity: Identity, holders: dict[Identity, Track]) -> float:
        """Return what a track will hold a person by. Having had to win them from another no longer counts then."""
        holder = holders.get(identity)
        carried = max(self._held(holder), 0.0) if holder else 0.0
        least = self._model.name_prior - math.log(len(self._enrolled)) if identity.name else self._model.return_prior
        return min(max(self._grounds(track, identity, holder) - carried, least), self._model.look_hold)

    def _recognise(self, track: Track, identity: Identity, grounds: float, taken: Container[Identity]) -> None:
        dossier = self._dossiers[track]
        former = dossier.identity
        if identity is former:
            return
        if former is not None and not former.name and identity.name and former not in taken:
            dossier.unrecognised = former
        if not identity.id:  # someone who is named for the first time keeps their id
            identity.id = former.id if former and not former.name else self._ids.issue("person")
        dossier.identity = identity
        dossier.grounds = grounds
        if identity in self._remembered:
            self._remembered.remove(identity)


def _best_without(odds: Array, row: int, column: int) -> float:
    others = odds.copy()
    others[row, column] = FORBIDDEN
    return float(others[linear_sum_assignment(others, maximize=True)].sum())
