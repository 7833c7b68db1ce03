"""Enrolling people on a running robot, from the voices that the speaker_id stage has heard on their tracks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from mpt_ros.cues import SECOND, People, Person
from mpt_ros.errors import InputError
from mpt_ros.identity.capture import Capture
from mpt_ros.identity.enrolment import LEAST_SPEECH, added_to, check_voice
from mpt_ros.identity.scoring import Sample, log_ratio
from mpt_ros.identity.stage import SpeakerId
from mpt_ros.identity.store import Store
from mpt_ros.identity.voiceprint import Voiceprint, clean_name, spelling
from mpt_ros.identity.voices import CLUSTERING

PATIENCE = 30 * SECOND  # without more speech, after which an enrolment of whoever has the floor gives up
SECOND_VOICE_TIME = 0.4  # s of another voice on the track, which leave it unclear whose is meant
IMPROVEMENT = 1.5  # times as much speech as a print has from this conversation, at which it is stored again
ENOUGH = 60.0  # s of it
FORCE = "force: true"
SECOND_VOICE = "A second voice came from where the person is. Try again after 30 s of theirs alone."


class State(IntEnum):
    LISTENING = 0
    SAVING = 1
    DONE = 2
    FAILED = 3
    CANCELLED = 4


class Report(NamedTuple):
    name: str
    person: Person
    state: State
    progress: float
    message: str = ""


@dataclass(eq=False)
class _Enrolment:
    capture: Capture
    force: bool
    begun_with: float  # s of their speech, from which the progress counts
    wanted: float  # s of it, at which the print is next stored
    heard: float
    heard_at: int  # the stamp at which that last grew
    voice: Sample | None  # theirs so far, which all later speech must match
    saving: Future[Voiceprint] | None = None
    before: Voiceprint | None = None  # what the name had before this enrolment
    stored: Voiceprint | None = None  # and has now, by it

    def report(self, state: State, message: str = "") -> Report:
        progress = 1.0 if self.stored else (self.heard - self.begun_with) / (self.wanted - self.begun_with)
        return Report(self.capture.name, self.capture.person, state, min(max(progress, 0.0), 1.0), message)


class Registrar:
    """`stage` returns the one that runs now. `worker` makes the prints, which takes too long to hold up tracking."""

    def __init__(self, stage: Callable[[], SpeakerId], store: Store, worker: Executor) -> None:
        self._stage = stage
        self._store = store
        self._worker = worker
        self._enrolments: list[_Enrolment] = []

    def enrol_speaker(self, name: str, seconds: float, force: bool) -> Person:
        """Enrol whoever has the floor, once they have spoken for so many more seconds."""
        speaker = self._people().speaker
        if speaker is None:
            raise InputError("Nobody has the floor. Have the person speak, and call again.")
        self._begin(Capture(clean_name(name), speaker, is_named=False), force, seconds)
        return speaker

    def name_person(self, person_id: int, name: str, force: bool) -> Person:
        """Give someone a name now, and store it once there is enough of their speech."""
        person = next((person for person in self._people().people if person.person_id == person_id), None)
        if person is None:
            raise InputError(f"Person {person_id} is on no track now. Choose a person_id from mpt/people.")
        self._begin(Capture(clean_name(name), person, is_named=True), force, None)
        return person

    def cancel(self) -> list[Report]:
        """End each enrolment that has stored nothing yet."""
        chosen = [each for each in self._enrolments if not each.stored and not each.saving]
        return [report for each in chosen for report in self._end(each, State.CANCELLED)]

    def forget(self, name: str) -> None:
        """Delete a name's print, and end its enrolment."""
        enrolment = self._idle_enrolment(name)
        if enrolment is not None:
            self._end(enrolment, State.CANCELLED)
        if enrolment is None or self._is_stored(name):
            self._store.forget(name)
        self._stage().reload()

    def rename(self, name: str, new_name: str) -> None:
        """Correct a name, whether it is stored or has only been given."""
        new_name = clean_name(new_name)
        enrolment = self._idle_enrolment(name)
        if self._is_stored(new_name) or self._idle_enrolment(new_name):
            raise InputError(f"{new_name} is enrolled already. Choose another name, or forget that voice first.")
        if enrolment is None or enrolment.stored:
            self._store.rename(name, new_name)
        elif self._is_stored(name):
            raise InputError(
                f"{enrolment.capture.name} is a stored voice, and has also just been given to someone. "
                "Call mpt/cancel_enrolment to take it back from them, and name them again."
            )
        if enrolment is not None:
            enrolment.capture.name = new_name
        self._stage().reload()

    def _is_stored(self, name: str) -> bool:
        return any(voice.name == spelling(name) for voice in self._store.load()[0])

    def _idle_enrolment(self, name: str) -> _Enrolment | None:
        """Return a name's enrolment, once any print of it that is being made is stored."""
        enrolment = next((each for each in self._enrolments if each.capture.name == spelling(name)), None)
        if enrolment is not None and enrolment.saving is not None:
            wait([enrolment.saving])
        return enrolment

    def poll(self, is_live: bool) -> list[Report]:
        """Move each enrolment on. `is_live` says that people are still being tracked."""
        return [report for enrolment in list(self._enrolments) for report in self._advance(enrolment, is_live)]

    def _people(self) -> People:
        people = self._stage().people
        if people is None or not people.is_hearing:
            raise InputError("Nobody has the floor, as no audio is arriving. Start its driver, and call again.")
        return people

    def _begin(self, capture: Capture, force: bool, more_seconds: float | None) -> None:
        name = capture.name
        person = capture.person
        stage = self._stage()
        for other in self._enrolments:
            if other.capture.is_named and other.capture.name == name and other.capture.is_on(person.id):
                other.force |= force
                return  # that one goes on, and their speech must not count twice
        clashes = [each for each in self._enrolments if each.capture.name == name or each.capture.is_on(person.id)]
        for other in clashes:
            if other.saving or not other.stored:
                raise InputError(f"{other.capture.name} is being enrolled. Wait for that, or cancel it.")
        own = self._own_voice(capture)
        if not force:
            self._check_claim(name, person, own)
        for other in clashes:
            self._end(other, State.DONE)
        heard = own.seconds if own else 0.0
        begun_with, wanted = (0.0, LEAST_SPEECH) if more_seconds is None else (heard, heard + more_seconds)
        self._enrolments.append(_Enrolment(capture, force, begun_with, wanted, heard, self._people().stamp, own))
        stage.begin(capture)

    def _check_claim(self, name: str, person: Person, voice: Sample | None) -> None:
        if person.name not in ("", name):
            raise InputError(
                f"That is {person.name}, who is enrolled. Call mpt/rename_voice to correct a name, "
                f"or give {FORCE} if it is someone else."
            )
        if any(other.name == name for other in self._people().people if other.id != person.id):
            raise InputError(f"Someone else here is {name}. Choose another name, or give {FORCE} if that is wrong.")
        if voice is not None:
            check_voice(name, voice, self._stage().prints, FORCE)

    def _advance(self, enrolment: _Enrolment, is_live: bool) -> Iterator[Report]:
        if enrolment.saving is None:
            try:
                yield from self._listen(enrolment, is_live)
            except InputError as error:
                yield from self._end(enrolment, State.FAILED, str(error))
        elif enrolment.saving.done():
            yield from self._saved(enrolment, enrolment.saving)

    def _listen(self, enrolment: _Enrolment, is_live: bool) -> Iterator[Report]:
        capture = enrolment.capture
        stage = self._stage()
        people = stage.people
        if people is None or capture not in stage.captures or self._is_gone(capture, people):
            raise InputError("The person was lost. Have them stay near and talk, and try again.")
        if not (capture.is_named or (is_live and people.is_hearing)):
            raise InputError("The audio has stopped. Start its driver, and try again.")
        if enrolment.stored and capture.name not in (voice.name for voice in stage.prints):
            raise InputError(f"{capture.name} has been renamed or forgotten meanwhile.")
        own = self._own_voice(capture)
        if own is not None and enrolment.voice is not None and log_ratio(enrolment.voice, own) < 0:
            raise InputError(SECOND_VOICE)
        if own is not None and own.seconds > enrolment.heard:
            enrolment.voice = own
            enrolment.heard = own.seconds
            enrolment.heard_at = people.stamp
        if own is not None and own.seconds >= enrolment.wanted:
            enrolment.saving = self._worker.submit(self._save, enrolment, own)
        elif not capture.is_named and people.stamp - enrolment.heard_at > PATIENCE:
            raise InputError(f"The person was silent for {PATIENCE // SECOND} s. Have them talk, and try again.")
        if not enrolment.stored and is_live:
            yield enrolment.report(State.SAVING if enrolment.saving else State.LISTENING)

    def _own_voice(self, capture: Capture) -> Sample | None:
        """Return all the person's speech. On a later track, which a look-alike may have, the voice must prove them."""
        voices = self._stage().voices_on(capture.person.id) if capture.lost_at is None else []
        if not voices:
            return None
        if any(other.seconds >= SECOND_VOICE_TIME for other in voices[1:]):
            raise InputError(SECOND_VOICE)
        earlier = self._stage().earlier_voice(capture.person.person_id)
        if earlier is not None and log_ratio(earlier, voices[0]) > CLUSTERING.same_above:
            return earlier + voices[0]
        return voices[0] if capture.person.id == capture.first_track else None

    def _is_gone(self, capture: Capture, people: People) -> bool:
        """Someone who has been given a name may come back to finish, for as long as they are remembered."""
        return capture.lost_at is not None and (not capture.is_named or capture.lost_at <= people.remembers_since)

    def _save(self, enrolment: _Enrolment, sample: Sample) -> Voiceprint:
        name = enrolment.capture.name

        def change(old: Voiceprint | None, prints: Sequence[Voiceprint]) -> Voiceprint:
            if enrolment.stored is None:
                enrolment.before = old
            elif old is None or old.seconds != enrolment.stored.seconds:
                raise InputError(f"The voiceprint of {name} has been changed or forgotten meanwhile.")
            if not enrolment.force:
                check_voice(name, sample, prints, FORCE)
            return added_to(enrolment.before, name, sample)

        return self._store.update(name, change)

    def _saved(self, enrolment: _Enrolment, saving: Future[Voiceprint]) -> Iterator[Report]:
        enrolment.saving = None
        if error := saving.exception():
            yield from self._end(enrolment, State.FAILED, str(error))
            return
        is_first = enrolment.stored is None
        enrolment.stored = saving.result()
        enrolment.wanted = IMPROVEMENT * enrolment.heard
        self._stage().reload()
        if is_first:
            yield enrolment.report(State.DONE)
        if not enrolment.capture.is_named or enrolment.heard >= ENOUGH:
            self._end(enrolment, State.DONE)

    def _end(self, enrolment: _Enrolment, state: State, message: str = "") -> list[Report]:
        """One that has stored a print has been reported as done, and only stops improving it."""
        self._enrolments.remove(enrolment)
        self._stage().end(enrolment.capture)
        return [] if enrolment.stored else [enrolment.report(state, message)]
