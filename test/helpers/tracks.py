"""Cues made by hand, for testing the tracker's parts without a recording."""

import numpy as np

from mpt_ros.cues import NO_MAPS, SECOND, Step, Tracklet, VisualCues, VoiceScores
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.stage import Tracker

VIEW = View(Camera.from_field_of_view(640, 480, np.radians(70)), Pose(np.array([0, 0, 1.3])) @ OPTICAL_IN_BODY)
RED = np.array([1.2, 0.4, 0.4])
BLUE = np.array([0.3, 0.6, 1.3])
BLACK = np.array([0.3, 0.3, 0.3])


def face(tracklet, mouth, clothes=None, depth=False):
    """What a perfect detector gives for a face of the usual size."""
    mouth = np.array(mouth, float)
    pixel = VIEW.project(mouth[None])[0]
    along_axis = float(VIEW.pose.to_child(mouth)[2])
    size = VIEW.camera.fy * Models().body.face_height / along_axis
    centre = pixel - [0, size / 4]
    measured = along_axis if depth else 0.0
    return Tracklet(tracklet, centre, size, pixel, 0.9, NO_MAPS, np.zeros(3), depth=measured, clothes=clothes)


class Bench:
    """A tracker that is shown faces, and told of voices."""

    def __init__(self, rate=25, settings=None):
        self.tracker = Tracker(settings or Settings(), Ids())
        self.period = SECOND // rate
        self.now = SECOND
        self.steps = []

    def show(self, seconds, faces=lambda t: (), also=()):
        """`faces` takes the time since this call. `also` make the first step's other cues from its stamp."""
        for index in range(round(seconds * SECOND / self.period)):
            self.now += self.period
            cues = [VisualCues(self.now, "odom", VIEW, (640, 480), tuple(faces(index * self.period / SECOND)))]
            cues += [make(self.now) for make in also if index == 0]
            self.steps += self.tracker.process(Step(self.now, "odom", tuple(cues)))
        return self.steps[-1].people

    def hold(self, seconds, *faces):
        return self.show(seconds, lambda t: faces)

    def voice(self, track, persons=None, **log_ratios):
        """All of a track's speech so far, scored against those names, and against persons by their ids."""
        ratios = np.array([*log_ratios.values()], float)
        scores = VoiceScores(track, self.now, self.now, tuple(log_ratios), ratios, persons or {})
        assert not list(self.tracker.process(scores))
