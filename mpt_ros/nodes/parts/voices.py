"""Enrolling, naming, listing, renaming and forgetting voices on a running robot."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from std_srvs.srv import Trigger

from mpt_ros import msg, srv  # type: ignore[attr-defined]
from mpt_ros.cues import People, Value
from mpt_ros.errors import InputError
from mpt_ros.identity.registrar import Registrar, Report, State
from mpt_ros.identity.stage import SpeakerId
from mpt_ros.identity.store import Store
from mpt_ros.identity.voiceprint import spelling
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.hosting.pulse import Pulse
from mpt_ros.nodes.transport import qos


class VoiceServices(Part):
    def set_up(self) -> None:
        self.retune()
        self._store = Store(Path(self._settings.folder))
        self._store_state = self._store.state() if self._settings.folder else None
        self._worker = ThreadPoolExecutor(1)
        self._registrar = Registrar(self._stage, self._store, self._worker)
        self._pulse = Pulse()
        self._latched: Report | None = None
        self._reports = self.entities.publisher(msg.Enrolment, "mpt/enrolment", qos.LATCHED)
        self.entities.command(srv.Voice, "mpt/enroll", self._enroll)
        self.entities.command(srv.NamePerson, "mpt/name_person", self._name_person)
        self.entities.command(Trigger, "mpt/cancel_enrolment", self._cancel)
        self.entities.command(srv.RenameVoice, "mpt/rename_voice", self._rename)
        self.entities.command(srv.Voice, "mpt/forget_voice", self._forget)
        self.entities.service(srv.ListVoices, "mpt/list_voices", self._list)
        self.entities.on_close(self._stop_enrolling)

    def retune(self) -> None:
        self._settings = self.context.settings.voices

    def _stop_enrolling(self) -> None:
        """A voiceprint that is being saved is finished, and speech that is being collected is dropped."""
        self._worker.shutdown()
        for capture in self._stage().captures:
            self._stage().end(capture)
        if self._latched is not None:
            self._reports.publish(msg.Enrolment(state=msg.Enrolment.CLEARED))

    def take(self, value: Value) -> None:
        if isinstance(value, People):
            self._pulse.beat()

    def _stage(self) -> SpeakerId:
        return self.context.graph.stage(SpeakerId)

    def _require_folder(self) -> None:
        if not self._settings.folder:
            raise InputError("There is no folder for voices. Start the nodes with voices:=DIR.")

    def _require_people(self) -> None:
        self._require_folder()
        if not self._pulse.is_live:
            raise InputError("Nobody has the floor, as the sensors are silent. Start their drivers, and call again.")

    def _enroll(self, request: srv.Voice.Request) -> str:
        self._require_people()
        speaker = self._registrar.enrol_speaker(request.name, self._settings.enrolment, request.force)
        self._publish(self._registrar.poll(is_live=True))
        return f"Listening to person {speaker.person_id}, on track {speaker.id}. Progress is on mpt/enrolment."

    def _name_person(self, request: srv.NamePerson.Request) -> str:
        self._require_people()
        self._registrar.name_person(request.person_id, request.name, request.force)
        self._publish(self._registrar.poll(is_live=True))
        return f"Person {request.person_id} is {spelling(request.name)}. mpt/enrolment says when that is stored."

    def _cancel(self, _: Trigger.Request) -> str:
        reports = self._registrar.cancel()
        if not reports:
            raise InputError("Nobody is being enrolled. A voice that is stored, or being saved, can be forgotten.")
        self._publish(reports)
        return "Nothing was stored."

    def _rename(self, request: srv.RenameVoice.Request) -> str:
        self._require_folder()
        self._registrar.rename(request.name, request.new_name)
        return "Renamed."

    def _forget(self, request: srv.Voice.Request) -> str:
        self._require_folder()
        self._registrar.forget(request.name)
        self._clear_if_stale()
        return "Deleted."

    def _list(self, _: srv.ListVoices.Request, response: srv.ListVoices.Response) -> srv.ListVoices.Response:
        prints = self._store.load()[0] if self._settings.folder else []
        response.names = [voice.name for voice in prints]
        response.seconds = [voice.seconds for voice in prints]
        return response

    def refresh(self) -> None:
        stage = self._stage()
        if self._settings.folder and (state := self._store.state()) != self._store_state:  # `mpt enroll` may have run
            self._store_state = state
            stage.reload()
        self._clear_if_stale()
        self._publish(self._registrar.poll(self._pulse.is_live))

    def _clear_if_stale(self) -> None:
        """Take a name off the latched topic once its voice is forgotten, or the sensors have stopped."""
        if self._latched is None:
            return
        stage = self._stage()
        known = {each.name for each in stage.prints} | {each.name for each in stage.captures}
        is_forgotten = self._latched.state <= State.DONE and self._latched.name not in known
        if is_forgotten or not self._pulse.is_live:
            self._latched = None
            self._reports.publish(msg.Enrolment(state=msg.Enrolment.CLEARED))

    def _publish(self, reports: Iterable[Report]) -> None:
        for report in reports:
            self._latched = report
            message = msg.Enrolment(
                name=report.name,
                track=report.person.id,
                person_id=report.person.person_id,
                state=int(report.state),
                progress=report.progress,
                message=report.message,
            )
            self._reports.publish(message)

    def problems(self) -> Mapping[str, str]:
        return {"voices": " ".join(self._stage().faults)} if self._stage().faults else {}
