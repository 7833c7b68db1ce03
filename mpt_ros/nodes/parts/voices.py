"""Enrolling, listing and forgetting voices on a running robot."""

from __future__ import annotations

import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from std_srvs.srv import Trigger

from mpt_ros import msg, srv  # type: ignore[attr-defined]
from mpt_ros.errors import InputError
from mpt_ros.identity.capture import Capture
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.stage import SpeakerId
from mpt_ros.identity.store import Store
from mpt_ros.identity.voiceprint import Voiceprint, clean_name
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos

PATIENCE = 30.0  # s without more speech before an enrolment gives up


@dataclass
class _Enrolment:
    name: str
    capture: Capture
    progress: float = 0.0  # when it was last looked at
    progressed_at: float = field(default_factory=time.monotonic)
    saving: Future[Voiceprint] | None = None


class VoiceServices(Part):
    def set_up(self) -> None:
        self._settings = self.context.settings.voices
        self._store_state = self._store().state() if self._settings.folder else None
        self._enrolment: _Enrolment | None = None
        self._worker = ThreadPoolExecutor(1)  # a voiceprint takes seconds to make, and tracking goes on
        self._reports = self.entities.publisher(msg.Enrolment, "mpt/enrolment", qos.LATCHED)
        self.entities.command(srv.Voice, "mpt/enroll", self._enroll)
        self.entities.command(Trigger, "mpt/cancel_enrolment", self._cancel)
        self.entities.command(srv.Voice, "mpt/forget_voice", self._forget)
        self.entities.service(srv.ListVoices, "mpt/list_voices", self._list)

    def tear_down(self) -> None:
        """A voiceprint that is being saved is finished, and speech that is being collected is dropped."""
        self._worker.shutdown()
        self._stage.record(None)
        self._enrolment = None
        super().tear_down()

    @property
    def _stage(self) -> SpeakerId:
        return self.context.graph.stage(SpeakerId)

    def _store(self) -> Store:
        if not self._settings.folder:
            raise InputError("There is no folder for voices. Start the nodes with voices:=DIR.")
        return Store(Path(self._settings.folder))

    def _enroll(self, request: srv.Voice.Request) -> str:
        self._store()
        name = clean_name(request.name)
        if self._enrolment is not None:
            raise InputError(f"{self._enrolment.name} is being enrolled. Wait for that, or cancel it.")
        speaker = self._stage.people.speaker if self._stage.people else None
        if speaker is None:
            raise InputError("Nobody has the floor. Have the person speak, and call again.")
        self._enrolment = _Enrolment(name, Capture(speaker, self._settings.enrolment))
        self._stage.record(self._enrolment.capture)
        self._report(self._enrolment, msg.Enrolment.LISTENING)
        return f"Listening to person {speaker.person_id}, on track {speaker.id}. Progress is on mpt/enrolment."

    def _cancel(self, _: Trigger.Request) -> str:
        if self._enrolment is None:
            raise InputError("Nobody is being enrolled.")
        if self._enrolment.saving is not None:
            raise InputError(f"{self._enrolment.name} is already being saved. Forget the voice once that is done.")
        self._end(self._enrolment, msg.Enrolment.CANCELLED)
        return "Nothing was stored."

    def _forget(self, request: srv.Voice.Request) -> str:
        if self._enrolment is not None and clean_name(request.name) == self._enrolment.name:
            raise InputError(f"{self._enrolment.name} is being enrolled. Wait for that, or cancel it.")
        self._store().forget(request.name)
        self._stage.reload()
        return "Deleted."

    def _list(self, _: srv.ListVoices.Request, response: srv.ListVoices.Response) -> srv.ListVoices.Response:
        prints = self._store().load()[0] if self._settings.folder else []
        response.names = [voice.name for voice in prints]
        response.seconds = [voice.seconds for voice in prints]
        return response

    def refresh(self) -> None:
        if enrolment := self._enrolment:
            if enrolment.saving is None:
                self._listen(enrolment)
            elif enrolment.saving.done():
                error = enrolment.saving.exception()
                self._end(enrolment, msg.Enrolment.FAILED if error else msg.Enrolment.DONE, str(error or ""))
        if self._settings.folder and (state := self._store().state()) != self._store_state:  # `mpt enroll` may have run
            self._store_state = state
            self._stage.reload()

    def _listen(self, enrolment: _Enrolment) -> None:
        capture = enrolment.capture
        if capture.progress > enrolment.progress:
            enrolment.progress = capture.progress
            enrolment.progressed_at = time.monotonic()
        if capture.progress == 1:
            enrolment.saving = self._worker.submit(enrol, self._store(), enrolment.name, [capture.speech()])
            self._report(enrolment, msg.Enrolment.SAVING)
        elif capture.is_lost or not self._stage.is_recording(capture):
            self._fail(enrolment, "The person was lost. Have them stay near and talk, and try again.")
        elif time.monotonic() - enrolment.progressed_at > PATIENCE:
            self._fail(enrolment, f"The person was silent for {PATIENCE:g} s. Have them talk, and try again.")
        else:
            self._report(enrolment, msg.Enrolment.LISTENING)

    def _fail(self, enrolment: _Enrolment, message: str) -> None:
        self._end(enrolment, msg.Enrolment.FAILED, message)

    def _end(self, enrolment: _Enrolment, state: int, message: str = "") -> None:
        self._report(enrolment, state, message)
        self._stage.record(None)
        self._enrolment = None

    def _report(self, enrolment: _Enrolment, state: int, message: str = "") -> None:
        report = msg.Enrolment(
            name=enrolment.name,
            track=enrolment.capture.person.id,
            person_id=enrolment.capture.person.person_id,
            state=state,
            progress=enrolment.capture.progress,
            message=message,
        )
        self._reports.publish(report)

    def problems(self) -> Mapping[str, str]:
        return {"voices": " ".join(self._stage.faults)} if self._stage.faults else {}
