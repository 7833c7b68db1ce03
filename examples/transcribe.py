#!/usr/bin/env python3
"""Print who said what, such as "Ana: where is room four?", with Whisper.

It needs the extra `transcribe`. Start the tracker, then: transcribe.py [--model openai/whisper-base] [--language en]
"""

import argparse
import signal
from importlib.util import find_spec
from threading import Event

import rclpy
from mpt_ros.msg import Utterance
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.signals import SignalHandlerOptions

from mpt_ros.errors import InputError
from mpt_ros.models.whisper import DEFAULT_MODEL, Whisper

WAITING = 20  # utterances that are kept while the recogniser is busy


class LiveSpeechTopics:
    """ROS4HRI's `humans/voices/ID/speech`. Each is offered when its voice appears, so that listeners are in time."""

    KEPT = 32  # voices, as an utterance may come after its track has ended

    def __init__(self, node: Node) -> None:
        from hri_msgs.msg import IdsList, LiveSpeech

        self._node = node
        self._kind = LiveSpeech
        self._publishers: dict[str, Publisher] = {}
        node.create_subscription(IdsList, "humans/voices/tracked", lambda voices: [*map(self._offer, voices.ids)], 1)

    def _offer(self, voice: str) -> Publisher:
        if voice not in self._publishers:
            if len(self._publishers) == self.KEPT:
                self._node.destroy_publisher(self._publishers.pop(next(iter(self._publishers))))
            self._publishers[voice] = self._node.create_publisher(self._kind, f"humans/voices/{voice}/speech", 10)
        return self._publishers[voice]

    def publish(self, utterance: Utterance, text: str) -> None:
        self._offer(f"track{utterance.track}").publish(self._kind(header=utterance.header, final=text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a Hugging Face name, or a folder")
    parser.add_argument("--language", help="such as en; by default it is guessed for each utterance")
    arguments = parser.parse_args(rclpy.utilities.remove_ros_args()[1:])
    try:
        whisper = Whisper(arguments.model, arguments.language)
    except InputError as error:
        parser.error(str(error))

    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("transcribe")
    live_speech = LiveSpeechTopics(node) if find_spec("hri_msgs") else None

    def on_utterance(utterance: Utterance) -> None:
        text = whisper.transcribe(utterance.samples)
        if not text:
            return
        who = utterance.name or (f"Person {utterance.person_id}" if utterance.person_id else "Someone")
        print(f"{who}: {text}", flush=True)
        if live_speech:
            live_speech.publish(utterance, text)

    node.create_subscription(Utterance, "mpt/utterances", on_utterance, WAITING)
    while not stop.is_set():
        rclpy.spin_once(node, timeout_sec=0.1)
    rclpy.shutdown()


if __name__ == "__main__":
    main()
