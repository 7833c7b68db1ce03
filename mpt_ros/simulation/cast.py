"""Enrolling a scene's people."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.store import Store
from mpt_ros.simulation.scene import Scene
from mpt_ros.simulation.voices import enrolment_speech

LEVEL = 0.05  # of full scale: the RMS of a recording for enrolment


def enrol_cast(scene: Scene, folder: Path, room: int | None = None) -> None:
    """Enrol the actors who have a name, on speech that no scene uses. It is clean, unless `room` seeds one for it."""
    for actor in scene.actors:
        if actor.name:
            speech = enrolment_speech(actor.voice)
            if room is not None:
                speech = across_a_room(speech, np.random.default_rng(room)).astype(np.float32)
            enrol(Store(folder), actor.name, [LEVEL * speech / speech.std()], force=True)
