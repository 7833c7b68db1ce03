"""Simulated recordings, and the product's result on them."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mpt_ros.cues import SECOND, People
from mpt_ros.evaluation.metrics import speaker_errors
from mpt_ros.io.messages import write_bag
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Noise, Robot, Scene, circle, facing_ahead, still
from mpt_ros.simulation.simulator import EPOCH, Simulator
from mpt_ros.tools.track import run_bag

AUDIO = "/audio/audio_stamped"
INFO = "/audio/audio_info"
IMAGE = "/camera/image_raw/compressed"
CAMERA_INFO = "/camera/camera_info"
BLIND = Robot(camera=None)
DEAF = Robot(microphones={})
CLOSED_LIPS = 1  # a look whose lips are still in silence. The other has a broad smile, whose landmarks shake.
TABLE_ARRAYS = circle(8, 0.1, (1.0, 0.4, 0.8)) | circle(8, 0.1, (1.0, -0.4, 0.8), first=8)
LEFT = Actor([(0, 2.0, 0.8, 1.5), (8, 2.3, 0.4, 1.5)], [(0.2, 3.6)], "ljspeech", "left", 0)
RIGHT = Actor([(0, 2.4, -1.0, 1.6), (8, 2.0, -0.7, 1.6)], [(4.0, 8.0)], "john", "right", 1)
DIALOGUE = Scene(8.0, [LEFT, RIGHT], noises=[Noise((-2.0, 2.0, 0.5))])


def talker(x, y, z=1.5, turns=((0.2, 60),), **more):
    return Actor(still(x, y, z), turns, **more)


def seconds(stamp):
    return (stamp - EPOCH) / SECOND


def between(steps, start, end=np.inf):
    return [step for step in steps if start <= seconds(step.stamp) < end]


def of_type(values, kind):
    return [value for value in values if isinstance(value, kind)]


def ids(steps):
    return {person.id for step in steps for person in step.people}


@dataclass(frozen=True)
class Recording:
    entries: list
    truths: list
    said: tuple = ()  # each actor's voice at their mouth

    def edited(self, edit):
        """`edit` takes an entry, and returns those that replace it, or None to keep it."""
        edited = []
        for entry in self.entries:
            replacement = edit(entry)
            edited += [entry] if replacement is None else replacement
        return replace(self, entries=sorted(edited, key=lambda entry: entry.arrival))

    def plus(self, entries):
        return replace(self, entries=sorted([*self.entries, *entries], key=lambda entry: entry.arrival))

    def without(self, *topics, start=-np.inf, end=np.inf):
        return self.edited(lambda e: [] if e.topic in topics and start <= seconds(e.arrival) < end else None)

    def dubbed(self, other):
        """With another recording's sound."""
        return self.without(AUDIO).plus(entry for entry in other.entries if entry.topic == AUDIO)

    def write(self, folder):
        write_bag(folder, self.entries)
        return folder

    def values(self, settings=None, box=None, speech=False):
        """Voices are slow to score, so nobody is remembered unless the settings enrol someone or say otherwise."""
        settings = settings or {}
        if "voices.folder" not in settings:
            settings = {"people.memory": 0} | settings
        with tempfile.TemporaryDirectory() as folder:
            return list(run_bag(self.write(Path(folder) / "bag"), from_values(settings), box, speech))

    def track(self, settings=None, box=None):
        return of_type(self.values(settings, box), People)

    def errors(self, steps, start=0.0, end=np.inf):
        """Scored from a second after `start`."""
        return speaker_errors(between(self.truths, start, end), steps)


def record(scene, head=facing_ahead):
    simulator = Simulator(scene)
    return Recording(list(simulator.run(head)), simulator.truths, tuple(simulator.said))
