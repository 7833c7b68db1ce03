"""The demo's story.

A visitor comes in and gives her name. The host, who is enrolled, interrupts the robot's directions. Both talk at
once. The visitor leaves, and later calls from behind the robot.
"""

from __future__ import annotations

import numpy as np

from mpt_ros.geometry.camera import Camera
from mpt_ros.simulation.scene import Actor, Noise, Robot, Scene

HOST = Actor(
    [(0, 1.6, -0.45, 1.45), (23, 1.7, -0.45, 1.45), (28, 1.5, -0.7, 1.45)],
    turns=[(0.4, 4.4), (14.2, 18.6), (19.6, 23.6), (24.4, 29.4)],
    words=[
        "Good morning. We are expecting a visitor today.",
        "Sorry, that is wrong. It has moved to room four.",
        "In the meantime I will make some coffee for us.",
        "The lift is broken this week, so we will have to take the stairs.",
    ],
    voice="cori",
    name="Beth",
    look=1,
)
VISITOR = Actor(
    [
        (1.5, 1.9, 2.9, 1.55),
        (4.5, 1.5, 0.3, 1.55),
        (23.5, 1.45, 0.35, 1.55),
        (26, 0.9, 2.6, 1.55),
        (29, -2.2, 1.5, 1.55),
        (32, -0.9, -1.3, 1.55),
    ],
    turns=[(4.6, 11.2), (19.2, 23.4), (32.2, 38.5)],
    words=[
        "Good morning. My name is Susan, and I have come to see the new workshop. I am a little early.",
        "Then I will go and fetch my bag before we start.",
        "I am back, and I have found my bag. Shall we go up to the workshop now?",
    ],
    voice="ljspeech",
    look=0,
)
ROBOT = Robot(
    head_height=1.35,
    camera=Camera.from_field_of_view(640, 480, np.radians(70)),
    turns=[(11.6, 16.2)],
    words=["Welcome. The workshop is on the second floor, past the library, and then along the corridor to the left."],
    voice="john",
)
DEMO = Scene(39.0, [HOST, VISITOR], ROBOT, noises=[Noise((3.5, -2.5, 0.4), level=-20.0)])
