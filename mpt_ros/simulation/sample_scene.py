"""What `mpt simulate` plays: two people talk, cross and hide, and a third calls from behind the robot."""

from __future__ import annotations

from mpt_ros.simulation.scene import Actor, Noise, Panel, Scene

HOST = Actor(
    [(0, 2.0, 0.8, 1.5), (6, 2.1, 0.7, 1.5), (9.5, 2.2, -0.5, 1.5), (19, 2.1, -0.7, 1.5), (24, 1.7, -0.3, 1.5)],
    turns=[(0.3, 3.6), (7.3, 10.4), (20.3, 24)],
    voice="ljspeech",
    name="host",
    look=0,
)
GUEST = Actor(
    [(0, 2.8, -0.9, 1.62), (6, 2.9, -0.7, 1.62), (10, 2.9, 0.7, 1.62), (15, 2.5, 2.3, 1.62)],
    turns=[(4.0, 7.0), (10.8, 15.2)],
    voice="john",
    name="guest",
    look=1,
)
STRANGER = Actor([(0, -1.9, 1.3, 1.45), (24, -1.7, 0.9, 1.45)], turns=[(15.8, 19.8)], voice="cori", look=2)
SAMPLE = Scene(
    24.0, [HOST, GUEST, STRANGER], noises=[Noise((3.5, -2.5, 0.4))], panels=[Panel((2.05, 0.85), (1.85, 1.3))]
)
