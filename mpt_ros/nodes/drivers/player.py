"""Replaying a bag's sensors and TF, with /clock. Nothing else in it is published, so it can't move a robot."""

from __future__ import annotations

import time
from pathlib import Path
from threading import Event
from typing import Any

from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool
from tqdm import tqdm

from mpt_ros.cues import SECOND
from mpt_ros.io.bags import Bag, open_bag
from mpt_ros.io.frames import is_own_frame
from mpt_ros.io.topics import find_roles
from mpt_ros.nodes.hosting.lifetime import executor_of
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.subscriptions import message_class
from mpt_ros.settings import Settings

TICK = SECOND // 40
SETTLE = 1.0  # s for the remaining subscribers to match, and at the end for the last messages to arrive


class Player(Node):
    def __init__(self, bag: Bag, roles: dict[str, str], rate: float, stop: Event) -> None:
        super().__init__("mpt_play")
        self._bag = bag
        self._roles = roles
        self._rate = rate
        self._stop = stop
        self._outlets = {
            topic: self.create_publisher(
                message_class(bag.types[topic]), topic, qos.TF_STATIC if role == "tf_static" else qos.TF
            )
            for topic, role in roles.items()
        }
        self._ticks = self.create_publisher(Clock, "/clock", 10)
        self._spinner = executor_of(self)
        self._paused = False
        self.create_service(SetBool, "~/pause", self._pause)

    def _pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._paused = request.data
        response.success = True
        return response

    def await_subscribers(self, seconds: float) -> None:
        sensors = [self._outlets[topic] for topic, role in self._roles.items() if role in ("audio", "image")]
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._stop.wait(0.05):
            if all(outlet.get_subscription_count() for outlet in sensors):
                self._stop.wait(SETTLE)
                return

    def play(self) -> None:
        now = tick = self._bag.start
        due = time.monotonic()
        seconds = max(1, round((self._bag.end - self._bag.start) / SECOND))
        with tqdm(total=seconds, unit="s", disable=None, leave=False) as progress:
            for topic, arrival, message in self._bag.messages(self._roles):
                while now < arrival or tick <= now:
                    later = min(arrival, tick)
                    due = self._wait(due + (later - now) / SECOND / self._rate)
                    now = later
                    if self._stop.is_set():
                        return
                    if now == tick:
                        self._ticks.publish(Clock(clock=Time(nanoseconds=now).to_msg()))
                        tick += TICK
                progress.update((now - self._bag.start) // SECOND - progress.n)
                self._publish(topic, message)

    def _wait(self, due: float) -> float:
        """Wait until then, or through a pause. Return the time that the schedule goes on from."""
        while (self._paused or due > time.monotonic()) and not self._stop.is_set():
            self._spinner.spin_once(timeout_sec=0.1 if self._paused else max(0.0, due - time.monotonic()))
            if self._paused:
                due = time.monotonic()
        return due

    def _publish(self, topic: str, message: Any) -> None:
        if self._roles[topic] in ("tf", "tf_static"):
            static = self._roles[topic] == "tf_static"
            message.transforms[:] = [
                link for link in message.transforms if not is_own_frame(link.child_frame_id, static)
            ]
            if not message.transforms:
                return
        self._outlets[topic].publish(self._bag.to_cdr(topic, message))


def play(path: Path, settings: Settings, rate: float, loop: bool, wait: float, stop: Event) -> None:
    with open_bag(path) as bag:
        player = Player(bag, find_roles(bag, settings), rate, stop)
        player.await_subscribers(wait)
        player.play()
        while loop and not stop.is_set():
            player.play()
        stop.wait(SETTLE)
        player.destroy_node()
