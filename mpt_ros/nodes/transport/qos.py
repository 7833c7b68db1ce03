"""Named QoS profiles."""

from __future__ import annotations

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

CUES = QoSProfile(depth=10)
AUDIO = QoSProfile(depth=50)
SPEECH = QoSProfile(depth=200)  # the first second of several talkers' may come at once
UTTERANCES = QoSProfile(depth=20)
IMAGES = QoSProfile(depth=2)  # short, so that under overload the oldest is dropped
EVENTS = QoSProfile(depth=100)  # several come at once, and none is repeated
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TF = QoSProfile(depth=100)  # as tf2_ros has them
TF_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def matching(reliable: bool, depth: int, latched: bool = False) -> QoSProfile:
    """A reliable subscriber hears nothing from a best-effort publisher, and a best-effort one loses big images."""
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )
