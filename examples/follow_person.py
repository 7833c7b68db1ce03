#!/usr/bin/env python3
"""Drive after a person with Nav2, and stop when they are lost.

Start the tracker with follow.topic:=goal_update, then: follow_person.py BEHAVIOUR_TREE [NAME]
The tree is Nav2's follow_point.xml. With no name, it follows whoever has the floor.
"""

import signal
import sys
import time
from collections.abc import Callable
from threading import Event

import rclpy
from geometry_msgs.msg import PoseStamped
from mpt_ros.srv import Follow
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

LOST_AFTER = 2.0  # s without a pose. Nav2 keeps its last one, so silence alone wouldn't stop the robot.


def main(tree: str, name: str = "") -> str | None:
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("follow_person")
    newest: dict[str, tuple[float, PoseStamped]] = {}
    node.create_subscription(PoseStamped, "goal_update", lambda pose: newest.update(pose=(time.monotonic(), pose)), 1)
    follow = node.create_client(Follow, "mpt/follow")
    release = node.create_client(Trigger, "mpt/release")
    navigate = ActionClient(node, NavigateToPose, "navigate_to_pose")

    def spin_until(condition: Callable[[], object], seconds: float = 10.0) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            rclpy.spin_once(node, timeout_sec=0.05)
        return bool(condition())

    if not spin_until(lambda: follow.service_is_ready() and navigate.server_is_ready()):
        return "The tracker or Nav2 isn't running. Start both."
    if not spin_until((answer := follow.call_async(Follow.Request(name=name))).done) or not answer.result().success:
        return answer.result().message if answer.done() else "The tracker didn't answer. Check that it runs."
    try:
        if not spin_until(lambda: newest):
            return "Their range is too uncertain to drive to. Let the camera see them, and check follow.topic."
        accepted = navigate.send_goal_async(NavigateToPose.Goal(pose=newest["pose"][1], behavior_tree=tree))
        if not spin_until(accepted.done) or not (goal := accepted.result()).accepted:
            return "Nav2 refused the goal. Look at its log."
        ended = goal.get_result_async()
        spin_until(
            lambda: stop.is_set() or ended.done() or time.monotonic() - newest["pose"][0] > LOST_AFTER, float("inf")
        )
        spin_until(goal.cancel_goal_async().done)
        print("The goal has ended.")
        return None
    finally:
        spin_until(release.call_async(Trigger.Request()).done, 2.0)


if __name__ == "__main__":
    sys.exit(main(*rclpy.utilities.remove_ros_args()[1:3]) if len(sys.argv) > 1 else __doc__)
