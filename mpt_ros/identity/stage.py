"""The speaker_id stage: each talker's speech in, and the evidence of who they are out."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mpt_ros.cues import SECOND, People, Speech, Value, VoiceScores
from mpt_ros.identity.background import shipped_encoder
from mpt_ros.identity.capture import Capture
from mpt_ros.identity.gallery import Gallery
from mpt_ros.identity.listener import Listener
from mpt_ros.identity.ownership import Ownership, judge
from mpt_ros.identity.scoring import Cohort, Sample, log_ratio
from mpt_ros.identity.store import Store
from mpt_ros.identity.voiceprint import Voiceprint
from mpt_ros.identity.voices import Voice
from mpt_ros.settings import Settings

log = logging.getLogger(__name__)
LATELY = 30 * SECOND
GIVEN = 20.0  # the log-likelihood ratio of a name that the user has given to someone


class SpeakerId:
    """The voices of people who have gone are kept, in memory only, for as long as the tracker remembers them."""

    def __init__(self, settings: Settings) -> None:
        shipped_encoder()  # now, as speech would be lost if the first words waited for it
        self.people: People | None = None  # the newest
        self.prints: list[Voiceprint] = []
        self.faults: list[str] = []  # of the voiceprints' files
        self.captures: list[Capture] = []
        self._settings = settings
        self._listeners: dict[int, Listener] = {}  # by track
        self._ownerships: dict[int, Ownership] = {}  # likewise
        self._gone: dict[int, Voice] = {}  # by person; each is stamped with when its track ended
        self.reload()

    def retune(self, settings: Settings) -> None:
        is_changed = settings.voices.caution != self._settings.voices.caution
        self._settings = settings
        if is_changed:
            self.reload()

    def reload(self) -> None:
        """Read the voiceprints again."""
        voices = self._settings.voices
        self.prints, faults = Store(Path(voices.folder)).load() if voices.folder else ([], [])
        for fault in sorted(set(faults) - set(self.faults)):
            log.warning("%s", fault)
        self.faults = faults
        self._gallery = Gallery(self.prints, voices)
        self._is_stale = True

    def begin(self, capture: Capture) -> None:
        """Score all of its person's speech from now on."""
        self.captures.append(capture)
        self._is_stale = True

    def end(self, capture: Capture) -> None:
        self.captures = [each for each in self.captures if each is not capture]
        self._is_stale = True

    def voices_on(self, track: int) -> list[Sample]:
        """Return each voice of late that may be that of a track's person, the longest first."""
        ownership = self._ownerships.get(track)
        voices = (*ownership.candidates, *ownership.superseded) if ownership else ()
        latest = max((voice.heard_at for voice in voices), default=0)
        samples = [voice.sample for voice in voices if latest - voice.heard_at < LATELY]
        return sorted(samples, key=lambda sample: -sample.seconds)

    def earlier_voice(self, person_id: int) -> Sample | None:
        """Return what someone said on the tracks that they have left."""
        return self._gone[person_id].sample if person_id in self._gone else None

    def needs(self, port: type[Value]) -> bool:
        return port is not Speech or bool(self.prints or self.captures or self._settings.people.memory)

    def process(self, value: Value) -> Iterator[VoiceScores]:
        if isinstance(value, People):
            yield from self._steer(value)
        elif isinstance(value, Speech) and (listener := self._listeners.get(value.track)):
            is_keen = listener.person.other_voice or any(capture.is_on(value.track) for capture in self.captures)
            if listener.hear(value, is_keen):
                yield self._scores(listener, is_fresh=True)
                others = (each for each in self._listeners.values() if each is not listener and each.voices)
                yield from [self._scores(other) for other in others]

    def _steer(self, people: People) -> Iterator[VoiceScores]:
        self.people = people
        yield from self._follow(people)
        self._gone = {who: voice for who, voice in self._gone.items() if voice.heard_at > people.remembers_since}
        for capture in self.captures:
            capture.follow(people)
        if self._is_stale:
            self._is_stale = False
            yield VoiceScores(0, people.stamp, people.stamp, self._names(), np.zeros(len(self._names())))
            yield from [self._scores(listener) for listener in self._listeners.values()]

    def _follow(self, people: People) -> Iterator[VoiceScores]:
        for track in self._listeners.keys() - {person.id for person in people.people}:
            self._ownerships.pop(track, None)
            for voice in self._listeners.pop(track).voices:
                self._remember(replace(voice, heard_at=people.stamp))
        for person in people.people:
            listener = self._listeners.get(person.id) or Listener(person)
            self._listeners[person.id] = listener
            has_changed = person.person_id != listener.person.person_id
            is_exposed = person.still_lips and not listener.person.still_lips
            listener.follow(person, people.stamp)
            if is_exposed:
                listener.disown_turn()
                yield self._scores(listener)
            elif has_changed:
                self._judge(listener)

    def _remember(self, voice: Voice) -> None:
        if not voice.person_id:
            return
        earlier = self._gone.get(voice.person_id)
        if earlier is not None and log_ratio(earlier.sample, voice.sample) > 0:
            voice = replace(voice, sample=earlier.sample + voice.sample)
        elif earlier is not None and earlier.seconds > voice.seconds:
            voice = replace(voice, sample=earlier.sample)
        self._gone[voice.person_id] = voice

    def _judge(self, listener: Listener) -> Ownership:
        ownership = judge(listener, self._listeners, self._gallery)
        self._ownerships[listener.person.id] = ownership
        for voice in ownership.superseded:
            self._remember(replace(voice, heard_at=listener.span[1]))
        listener.credit(ownership.own)
        return ownership

    def _names(self) -> tuple[str, ...]:
        """Return the enrolled names, and then those that are given but not yet stored."""
        return tuple(dict.fromkeys([*self._gallery.names, *(each.name for each in self.captures if each.is_named)]))

    def _scores(self, listener: Listener, is_fresh: bool = False) -> VoiceScores:
        """`is_fresh` says that a segment of this track's has just been scored."""
        track = listener.person.id
        ownership = self._judge(listener)
        names = self._names()
        known = self._known_voices(ownership.own)
        ratios = Cohort(list(known.values())).log_ratios(ownership.own.sample) if ownership.own else np.zeros(0)
        by_person = dict(zip(known, ratios.tolist(), strict=True))

        log_ratios = np.pad(ownership.log_ratios, (0, len(names) - len(ownership.log_ratios)))
        for capture in self.captures:
            if not capture.is_named:
                continue
            column = names.index(capture.name)
            if capture.is_on(track) and track == capture.first_track and not ownership.superseded:
                log_ratios[column] = max(GIVEN, log_ratios.max() + GIVEN / 2)
            elif column >= len(self.prints):
                log_ratios[column] = by_person.get(capture.person.person_id, 0.0)
        owner = ownership.owner if is_fresh else 0
        return VoiceScores(track, *listener.span, names, log_ratios, by_person, ownership.is_other_voice, owner)

    def _known_voices(self, own: Voice | None) -> dict[int, Sample]:
        """Return each person's longest voice, other than the one that is being scored."""
        if own is None:
            return {}
        live = (voice for listener in self._listeners.values() for voice in listener.voices)
        voices = [voice for voice in (*self._gone.values(), *live) if voice.person_id and voice is not own]
        return {voice.person_id: voice.sample for voice in sorted(voices, key=lambda voice: voice.seconds)}
