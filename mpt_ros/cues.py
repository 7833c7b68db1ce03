"""Every value that crosses a port. A `stamp` is nanoseconds of capture, and `frame` the fixed frame."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose

SECOND = 1_000_000_000
MILLISECOND = 1_000_000
RATE = 16_000  # Hz
BLOCK = 640  # samples in a Sound
BINS = BLOCK + 1  # of the spectrum of two blocks, from 0 Hz to half the rate
BLOCK_TIME = BLOCK * SECOND // RATE
# A block completes two frames at half overlap, and their mean time lies this long before its end.
SOUND_AGE = 3 * BLOCK_TIME // 4
JUMP_BACK = SECOND  # a stamp so far before its port's last one is a jump in time
JUMP_FORWARD = 60 * SECOND  # and so is one so far after every port's last
NEAR_AN_IMAGE = 25 * MILLISECOND  # other cues that are so near to an image make no step of their own
WINDOW_HEADS = 10 / 3  # the side of a tracklet's search window, in heads
RESPONSE_SIDE = 31  # samples across that window
EQUAL_WEIGHT = 0.5  # the attention weight that leaves a likelihood as it is
FACE_HEIGHT = 0.17  # m, of a usual face's box
FACE_SPREAD = 0.13  # the standard deviation of its logarithm, between people and poses of the head
SMALLEST_BOX = 8  # px
ORIENTATION_ERROR = 0.2  # rad, the standard deviation that is published for each of a head's angles
NO_MAPS = np.zeros((0, 0, 0), np.float32)

Box = tuple[float, float, float, float]  # left, top, width and height, in the pixels of the driver's image


class Value:
    """Anything that crosses a port. Each subclass is a port."""


@dataclass(frozen=True, eq=False)
class Stamped(Value):
    """A value with a time of capture. The two class attributes tell the synchroniser how its port behaves."""

    slack: ClassVar[int] = 0  # ns: a value makes no step of its own if another's step is this near to it
    period: ClassVar[int] = 0  # ns between values that come regularly, or 0

    stamp: int
    frame: str

    @property
    def format(self) -> object:
        """What a stage may take to be constant. When it changes, the stage is built anew."""
        return self.frame


@dataclass(frozen=True, eq=False, kw_only=True)
class Sensed(Stamped):
    """A sensor's data, or the cues that are made of it."""

    has_floor: bool = True  # whether z = 0 of the fixed frame is the floor
    offset: float = 0.0  # s that were added to the driver's stamp
    delay: float = 0.0  # s from the stamp to the data's arrival

    @property
    def provenance(self) -> dict[str, Any]:
        """Those fields, for a cue that is made of this."""
        return {"has_floor": self.has_floor, "offset": self.offset, "delay": self.delay}


@dataclass(frozen=True, eq=False)
class Sound(Sensed):
    """The 40 ms of audio that end at `stamp`."""

    samples: Array  # (microphones, BLOCK), float32
    alive: Array  # (microphones,), false for one that is to be left out
    array: MicrophoneArray
    pose: Pose  # of the array, SOUND_AGE before the stamp
    view: View | None
    echo: Array | None = None  # (BINS,), the power density of what is left of the robot's own voice, while it plays
    is_muted: bool = False  # by `mpt/robot_speaking`, and then no microphone is alive
    rotation: float = 0.0  # degrees by which a calibration has turned the array
    order: tuple[int, ...] = ()  # the channel in each of its places, with those that `array` leaves out

    @property
    def format(self) -> object:
        return self.frame, self.has_floor, self.array


@dataclass(frozen=True, eq=False)
class Picture(Sensed):
    """Its image is only decoded once somebody looks."""

    decode: Callable[[], Array | None]  # gives None if the data proves to be damaged
    view: View
    source_size: tuple[int, int]  # width and height of the image as the driver sent it
    depth: Array | None = None  # metres along the optical axis, over the same view at any size; 0 is unknown
    bodies: tuple[Array, ...] | None = None  # from the robot's own detector, if it has answered: each box's two corners

    @cached_property
    def _decoded(self) -> Array | None:
        return self.decode()

    @property
    def is_readable(self) -> bool:
        return self._decoded is not None

    @property
    def image(self) -> Array:
        """BGR, of the view's size. It is black unless it `is_readable`."""
        camera = self.view.camera
        return np.zeros((camera.height, camera.width, 3), np.uint8) if self._decoded is None else self._decoded

    @property
    def format(self) -> object:
        return self.frame, self.source_size


@dataclass(frozen=True, eq=False)
class FirstBox(Value):
    """A head to follow, in the driver's next image."""

    box: Box

    def check(self, image_size: tuple[int, int]) -> None:
        x, y, width, height = self.box
        columns, rows = image_size
        is_inside = 0 <= x + width / 2 < columns and 0 <= y + height / 2 < rows
        fits = SMALLEST_BOX <= width <= columns and SMALLEST_BOX <= height <= rows
        if not (is_inside and fits):
            raise InputError(
                f"The box {x:g},{y:g},{width:g},{height:g} is not a head in the {columns}×{rows} image. "
                f"Give x,y,width,height in pixels, at least {SMALLEST_BOX} wide and high."
            )


@dataclass(frozen=True, eq=False)
class Peak:
    """A source of sound in one block: the point that could be a mouth at which its bins are most coherent."""

    position: Array
    coherence: float
    bins: float  # how many time-frequency bins it has, of those that stood out from the noise and the echoes
    table: Array  # every pair's GCC-PHAT over those bins, laid out as the array says


@dataclass(frozen=True, eq=False)
class AcousticCues(Sensed):
    """What the array heard in one block."""

    slack = NEAR_AN_IMAGE
    period = BLOCK_TIME

    speech: float  # probability
    array: MicrophoneArray
    pose: Pose
    peaks: tuple[Peak, ...]  # the block's main source, and then each that the earlier ones don't explain
    maps: Array  # (m2, rows, columns) over the image, within 0 to 1; empty with no camera
    is_muted: bool = False  # the robot has said that it speaks, and hears nobody
    level: float = 0.0  # the natural log of the block's RMS
    rotation: float = 0.0  # these two as the Sound has them
    order: tuple[int, ...] = ()

    @property
    def format(self) -> object:
        return self.frame, self.has_floor, self.array


@dataclass(frozen=True, eq=False)
class Tracklet:
    """A head that is followed from image to image, in the pixels of the view."""

    id: int
    centre: Array
    size: float  # the face's height
    mouth: Array
    face: float  # the detector's score in this image, or 0
    responses: Array  # (2, n, n) over the window, within 0 to 1 (MPT eq. 6)
    window: Array  # the responses' square: x and y of its centre, and its side
    faceless: float = 0.0  # seconds since a face was last found
    given: bool = False  # started from a FirstBox
    depth: float = 0.0  # of the face, where a depth image gave it
    clothes: Array | None = None  # the chest's red, green and blue over the face's brightness, where both show
    has_body: bool = False  # it shows no face, but a body has lately been found under it
    is_picture: bool = False  # it has neither moved nor blinked, as on a poster
    opening: float | None = None  # of the lips, in face heights, if they were read in this image
    orientation: Array | None = None  # the head's rotation in the fixed frame, with x out of the face and z up
    facing: float | None = None  # the probability that it faces the camera

    def carried_to(self, centre: Array) -> Tracklet:
        """Return it in a later image, in which nothing of it was measured."""
        if centre is self.centre:
            return self if self.opening is None else replace(self, opening=None)
        shift = centre - self.centre
        return replace(
            self, centre=centre, mouth=self.mouth + shift, window=self.window + np.append(shift, 0), opening=None
        )


@dataclass(frozen=True, eq=False)
class VisualCues(Sensed):
    view: View
    source_size: tuple[int, int]
    tracklets: tuple[Tracklet, ...]
    is_carried: bool = False  # the image wasn't looked at, so these are an earlier one's, and no new evidence

    @property
    def format(self) -> object:
        return self.frame, self.has_floor, self.source_size


@dataclass(frozen=True)
class Correction(Value):
    """The calibration that the input layer is to use from now on, in the place of the settings'."""

    rotation: float  # degrees, about the array's upward axis
    order: tuple[int, ...]  # the channel that is in each of the array's places
    audio_offset: float  # s, which are added to the stamps
    camera_offset: float


@dataclass(frozen=True)
class Doubt(Value):
    """How wrong the calibration in use may be."""

    layout: float  # the probability that the array is turned, mirrored or reordered
    timing: float  # s, the root mean square of the error in the sensors' stamps


@dataclass(frozen=True, eq=False)
class AttentionWeights:
    """One tracklet's weight for each map (MPT eq. 8), and the pixel where its fusion map peaks."""

    tracklet: int
    acoustic: Array
    visual: Array
    peak: Array


@dataclass(frozen=True, eq=False)
class Fusion(Stamped):
    slack = NEAR_AN_IMAGE

    attention: tuple[AttentionWeights, ...]
    maps: Array  # one over the image, the greatest of the tracklets' fusion maps (eq. 11); none with no image


@dataclass(frozen=True, eq=False)
class Person:
    """A track, which is one unbroken trajectory, and who is on it."""

    id: int  # the track's
    person_id: int  # which lasts from one track to the next
    name: str
    position: Array  # of the mouth
    velocity: Array
    covariance: Array
    speaking: float  # probability
    has_floor: bool
    seen: bool
    last_seen: int | None = None  # a stamp
    last_heard: int | None = None
    box: Box | None = None  # of the face, while it is seen
    name_probability: float = 0.0  # that the name is right
    other_voice: bool = False  # the voice that last came from their direction was someone else's
    still_lips: bool = False  # and that is known because their lips don't move with it
    orientation: Array | None = None  # the head's rotation in the fixed frame, with x out of the face and z up
    facing: float | None = None  # the probability that they face the robot's camera
    is_ignored: bool = False  # by the user, so that they take no floor and give no utterances
    particles: Array = field(default_factory=lambda: np.zeros((0, 3)))  # a few of them, for display

    @property
    def is_speaking(self) -> bool:
        return self.speaking >= 0.5


@dataclass(frozen=True, eq=False)
class People(Stamped):
    people: tuple[Person, ...]
    is_hearing: bool = True  # whether audio has come lately
    remembers_since: int = 0  # a stamp: whoever was lost then or earlier has been forgotten

    @property
    def speaker(self) -> Person | None:
        """Whoever has the floor: the talker or, in a pause, the last one."""
        return next((person for person in self.people if person.has_floor), None)


@dataclass(frozen=True, eq=False)
class Speech(Value):
    """One block of one talker's own audio. An utterance's first blocks come all at once, so they go back in time."""

    track: int
    end: int  # a stamp
    samples: Array  # (BLOCK,), float32, between -1 and 1
    is_voiced: bool  # false in the pauses before, within and after the words
    rivals: tuple[int, ...] = ()  # the tracks whose speech may be in it too: those nearby, and those who speak


@dataclass(frozen=True, eq=False)
class Utterance(Value):
    """One finished stretch of one person's speech."""

    start: int  # a stamp
    end: int
    frame: str
    person: Person  # as they were at its end
    samples: Array  # mono at RATE, float32, between -1 and 1
    facing: float | None = None  # the mean probability that they faced the robot, while that was known


class EndOfInput(Value):
    """The sensors' data has stopped, or what comes next won't follow on from it."""


@dataclass(frozen=True, eq=False)
class VoiceScores(Value):
    """Who is on a track, by all its speech so far. With `track` 0, it only tells which names there are now."""

    track: int
    start: int  # of the latest speech that was scored
    end: int
    names: tuple[str, ...]
    log_ratios: Array  # for each name: how much likelier the track is to be theirs than a stranger's
    persons: Mapping[int, float] = field(default_factory=dict)  # likewise by id, for those who have been heard before
    is_other_voice: bool = False  # the latest speech is not the person's own, nor another track's
    owner: int = 0  # the other track whose voice it is


@dataclass(frozen=True, eq=False)
class Look(Stamped):
    """Where the robot should look."""

    point: Array


@dataclass(frozen=True, eq=False)
class Step(Stamped):
    """What has come since the last step, each port's in order of time. Nothing in it was captured after `stamp`."""

    values: tuple[Stamped, ...]

    def every[Cue: Stamped](self, kind: type[Cue]) -> list[Cue]:
        return [value for value in self.values if isinstance(value, kind)]

    def newest[Cue: Stamped](self, kind: type[Cue]) -> Cue | None:
        for value in reversed(self.values):
            if isinstance(value, kind):
                return value
        return None

    @property
    def sight(self) -> VisualCues | None:
        """The cues of the newest image that was looked at."""
        return next((cues for cues in reversed(self.every(VisualCues)) if not cues.is_carried), None)
