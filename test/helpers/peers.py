"""Nodes of other projects, which need those projects' messages: `python peers.py NAME`. Each prints JSON lines."""

import json
import subprocess
import sys
from contextlib import contextmanager

import rclpy
from rclpy.executors import ExternalShutdownException, MultiThreadedExecutor


@contextmanager
def peer(name, environment):
    """Yield a list that holds what the peer said, once the block is over."""
    said, command = [], [sys.executable, __file__, name]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert json.loads(process.stdout.readline())["ready"]
            yield said
        finally:
            process.kill()
            said += map(json.loads, process.stdout)


def say(**facts):
    print(json.dumps(facts), flush=True)


def hri(node):
    from audio_common_msgs.msg import AudioData
    from hri_msgs.msg import IdsList, IdsMatch, LiveSpeech, NormalizedRegionOfInterest2D
    from std_msgs.msg import Bool

    node.create_subscription(IdsList, "/humans/voices/tracked", lambda m: say(tracked=list(m.ids)), 50)
    node.create_subscription(IdsList, "/humans/faces/tracked", lambda m: say(faces=list(m.ids)), 50)
    node.create_subscription(
        NormalizedRegionOfInterest2D, "/humans/faces/head1/roi", lambda m: say(roi=[m.xmin, m.ymin, m.xmax, m.ymax]), 50
    )
    node.create_subscription(Bool, "/humans/voices/track1/is_speaking", lambda m: say(speaking=m.data), 50)
    node.create_subscription(AudioData, "/humans/voices/track1/audio", lambda m: say(audio=len(m.data)), 200)
    node.create_subscription(LiveSpeech, "/humans/voices/track1/speech", lambda m: say(words=m.final), 50)
    node.create_subscription(
        IdsMatch, "/humans/candidate_matches", lambda m: say(match=[m.id1, m.id1_type, m.id2, m.id2_type]), 50
    )


def nav2(node):
    import time

    from nav2_msgs.action import NavigateToPose
    from rclpy.action import ActionServer, CancelResponse
    from rclpy.callback_groups import ReentrantCallbackGroup

    def execute(goal):
        at = goal.request.pose.pose.position
        say(goal=[at.x, at.y, at.z], tree=goal.request.behavior_tree)
        while rclpy.ok() and not goal.is_cancel_requested:
            time.sleep(0.05)
        goal.canceled()
        say(cancelled=True)
        return NavigateToPose.Result()

    group = ReentrantCallbackGroup()
    node.server = ActionServer(
        node,
        NavigateToPose,
        "navigate_to_pose",
        execute,
        cancel_callback=lambda _: CancelResponse.ACCEPT,
        callback_group=group,
    )


if __name__ == "__main__":
    rclpy.init()
    peer = rclpy.create_node("peer")
    {"hri": hri, "nav2": nav2}[sys.argv[1]](peer)
    say(ready=True)
    try:
        rclpy.spin(peer, MultiThreadedExecutor(2))
    except (KeyboardInterrupt, ExternalShutdownException):
        sys.exit(0)
