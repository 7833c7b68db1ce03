"""The real nodes on a simulated robot, in closed loop, as a film with sound and captions."""

from __future__ import annotations

import os
import re
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from sensor_msgs.msg import Image

from mpt_ros import msg, srv  # type: ignore[attr-defined]
from mpt_ros.cues import BLOCK, BLOCK_TIME, SECOND
from mpt_ros.drawing import captions
from mpt_ros.drawing.captions import Caption, with_captions
from mpt_ros.drawing.overlay import SIZE
from mpt_ros.drawing.style import WHITE, colour_of_id
from mpt_ros.evaluation.metrics import facing_errors, speaker_errors
from mpt_ros.geometry.pose import Array
from mpt_ros.io.stamps import stamp_of
from mpt_ros.io.video import Video, open_video
from mpt_ros.models.whisper import Whisper
from mpt_ros.nodes.bringup.plan import plan
from mpt_ros.nodes.bringup.supervisor import Supervisor
from mpt_ros.nodes.drivers.simulated_robot import SimulatedRobot, drive
from mpt_ros.nodes.hosting.lifetime import ros
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import time_of
from mpt_ros.simulation.cast import enrol_cast
from mpt_ros.simulation.demo_scene import DEMO

NAMESPACE = "mpt_demo"
DOMAINS = range(81, 101)
INTRODUCTION = re.compile(r"my name is (\w+)", re.IGNORECASE)
LOUDNESS = 0.07  # of full scale: the RMS of a voice in the film


class DemoRobot(SimulatedRobot):
    """It transcribes each utterance, names whoever introduces themselves, and keeps the overlay's pictures."""

    def __init__(self, whisper: Whisper, worker: ThreadPoolExecutor) -> None:
        super().__init__(DEMO, NAMESPACE)
        self.pictures: list[tuple[int, Array]] = []  # as JPEG, each with its stamp
        self.heard: list[Future[Caption]] = []
        self._whisper = whisper
        self._worker = worker
        self._naming = self.create_client(srv.NamePerson, "mpt/name_person")
        self.create_subscription(Image, "mpt/overlay/image", self._keep, 10)
        self.create_subscription(msg.Utterance, "mpt/utterances", self._hear, qos.UTTERANCES)

    @property
    def is_ahead(self) -> bool:
        """The story also waits for the recogniser, so that it is the same on a slow computer."""
        return super().is_ahead or not all(caption.done() for caption in self.heard)

    def _keep(self, image: Image) -> None:
        bgr = np.asarray(image.data).reshape(image.height, image.width, 3)
        self.pictures.append((stamp_of(image, 0), cv2.imencode(".jpg", bgr)[1]))

    def _hear(self, utterance: msg.Utterance) -> None:
        self.heard.append(self._worker.submit(self._understand, utterance))

    def _understand(self, utterance: msg.Utterance) -> Caption:
        text = self._whisper.transcribe(utterance.samples)
        if not utterance.name and (introduction := INTRODUCTION.search(text)):
            self._naming.call_async(srv.NamePerson.Request(person_id=utterance.person_id, name=introduction[1]))
        who = utterance.name or f"#{utterance.person_id}"
        return Caption(time_of(utterance.start), time_of(utterance.end), who, text, colour_of_id(utterance.person_id))


def run_demo(video: Path) -> str:
    """Return what was heard, and the measured errors."""
    _keep_apart_from_real_robots()
    with open_video(video, (SIZE[0], SIZE[1] + captions.HEIGHT)) as film:
        robot = _act(Whisper(language="en"))
        heard = sorted(caption.result() for caption in robot.heard)
        _write(film, robot, heard)
    return _report(robot, heard)


def _keep_apart_from_real_robots() -> None:
    """The demo commands a head, so it keeps to this computer, and to a domain that isn't the user's."""
    domains = [str(domain) for domain in DOMAINS if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        ROS_STATIC_PEERS="",
        ROS_DOMAIN_ID=domains[os.getpid() % len(domains)],
    )


def _act(whisper: Whisper) -> DemoRobot:
    with tempfile.TemporaryDirectory() as voices:
        enrol_cast(DEMO, Path(voices))
        arguments = {
            "namespace": NAMESPACE,
            "use_sim_time": "true",
            "voices": voices,
            "gaze": "true",
            "audio.playback_channel": str(DEMO.robot.channels - 1),
        }
        with ros() as stop:
            with ThreadPoolExecutor(1) as worker:
                robot = DemoRobot(whisper, worker)
                with Supervisor(plan(arguments)):
                    drive([robot], stop)
            robot.destroy_node()
            if stop.is_set():
                raise KeyboardInterrupt
    return robot


def _write(film: Video, robot: DemoRobot, heard: list[Caption]) -> None:
    """The sound is the voices as they were spoken. The robot's own captions are from the story."""
    simulator = robot.simulator
    played = [
        Caption(simulator.epoch + round(start * SECOND), simulator.epoch + round(end * SECOND), "robot", words, WHITE)
        for (start, end), words in zip(DEMO.robot.turns, DEMO.robot.words, strict=True)
    ]
    shown = sorted(heard + played)
    blocks = LOUDNESS * (sum(simulator.said) + simulator.played).reshape(-1, BLOCK)
    written = 0
    for stamp, jpeg in robot.pictures:
        while written < min((stamp - simulator.epoch) // BLOCK_TIME + 1, len(blocks)):
            written += 1
            film.hear(simulator.epoch + written * BLOCK_TIME, blocks[written - 1])
        film.write(stamp, with_captions(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), stamp, shown))


def _report(robot: DemoRobot, heard: list[Caption]) -> str:
    simulator = robot.simulator
    errors = speaker_errors(simulator.truths, robot.steps)
    lines = [f"  {(each.start - simulator.epoch) / SECOND:4.1f} s  {each.who}: {each.text}" for each in heard]
    return "\n".join(
        [
            "Heard:",
            *lines,
            "Measured on the simulated scene, during speech:",
            f"  bearing within 10°           {np.mean(errors.bearing <= 10):.0%}",
            f"  mean position error          {errors.distance.mean():.2f} m",
            f"  truth within the 95% region  {errors.covered.mean():.0%}",
            f"  median error of the head     {np.median(facing_errors(simulator.truths, simulator.cameras)):.1f}°",
        ]
    )
