"""A sequence of the AV16.3 corpus (Lathoud, Odobez and Gatica-Perez, 2004), as a bag with its truth."""

from __future__ import annotations

import heapq
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import soundfile
from scipy.io import loadmat

from mpt_ros.cues import BLOCK, BLOCK_TIME, RATE, SECOND
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.pose import Array, Pose
from mpt_ros.io.messages import Entry, camera_info, header, message, transforms, write_bag
from mpt_ros.io.truth import Truth, truth_of, write_truth
from mpt_ros.models.speech import speech_in
from mpt_ros.simulation.simulator import AUDIO_DELAY, EPOCH, IMAGE_DELAY, OPTICAL

TABLE = np.array([0.0, 0.0, 0.8])  # the corpus's origin, above the floor
SIZE = (360, 288)
# Where the MPT authors start cameras 1, 2 and 3 in the array's audio, in seconds.
VIDEO_STARTS = {"seq08": (4.8, 5.6, 5.24), "seq11": (6.64, 6.72, 5.52), "seq12": (0.44, -0.92, 0.52)}
MICROPHONES = [
    TABLE + np.array([0.1 * np.cos(angle), y + 0.1 * np.sin(angle), 0])
    for y in (0.4, -0.4)
    for angle in np.radians(np.arange(-180, 180, 45))
]


def import_sequence(corpus: Path, sequence: str, number: int, video_start: float | None, out: Path) -> None:
    video = _find(corpus, f"{sequence}*_cam{number}_divx_audio.avi", corpus)
    name = video.name.partition("_cam")[0]
    if video_start is None:
        if name[:5] not in VIDEO_STARTS:
            raise InputError(f"When {video.name} starts in the arrays' audio is unknown. Give --video-start SECONDS.")
        video_start = VIDEO_STARTS[name[:5]][number - 1]
    try:
        channels = [
            soundfile.read(_find(corpus, f"{name}_array{a}_mic{m}.wav", video), dtype="int16")
            for a in (1, 2)
            for m in range(1, 9)
        ]
        view = _view(corpus, number, video)
        paths = [
            np.loadtxt(path, comments="%", ndmin=2)
            for path in sorted({p.name: p for p in corpus.rglob(f"{name}-person*-interpolated.3dmouthgt")}.values())
        ]
    except (KeyError, ValueError, soundfile.LibsndfileError) as error:
        raise InputError(f"A file of {name} is not as the corpus has it ({error}). Download it again.") from error
    if not paths or any(rate != RATE for _, rate in channels):
        raise InputError(f"{corpus} lacks {name}-person1-interpolated.3dmouthgt or 16 kHz audio. Download those.")
    audio = np.column_stack([samples[: min(len(each) for each, _ in channels)] for samples, _ in channels])
    links = [("odom", "base_link", Pose()), ("base_link", OPTICAL, view.pose)]
    links += [("base_link", f"mic_{k}", Pose(place)) for k, place in enumerate(MICROPHONES)]
    stamps: list[int] = []
    sensors = heapq.merge(
        _audio(audio), _images(video, video_start, view.camera, stamps), key=lambda entry: entry.arrival
    )
    write_bag(out / "bag", itertools.chain([Entry("/tf_static", EPOCH, transforms(EPOCH, links))], sensors))
    write_truth(out / "truth.csv", _truths(paths, stamps, view, audio))


def _find(corpus: Path, pattern: str, near: Path) -> Path:
    """Each session has its own calibration, so the file that shares most of `near`'s path is taken."""
    found = sorted(corpus.rglob(pattern), key=lambda path: -len(set(path.parents) & set(near.parents)))
    if not found:
        raise InputError(f"{corpus} has no {pattern}. Put the corpus's files in or below that folder.")
    rivals = [
        path for path in found[1:] if set(path.parents) & set(near.parents) == set(found[0].parents) & set(near.parents)
    ]
    if any(path.read_bytes() != found[0].read_bytes() for path in rivals):
        raise InputError(f"{corpus} has several different {pattern}. Put this sequence's beside its video.")
    return found[0]


def _view(corpus: Path, number: int, video: Path) -> View:
    text = _find(corpus, f"cam{number}.rad", video).read_text()
    values = {key: float(value) for key, value in re.findall(r"(\w+)\s*=\s*([-+.\deE]+)", text)}
    matrix = np.array([[values[f"K{row}{column}"] for column in "123"] for row in "123"])
    alignment = loadmat(_find(corpus, "rigid010203.mat", video), simplify_cells=True)["rigid"]["Pmat"]
    extrinsic = np.linalg.solve(matrix, np.loadtxt(_find(corpus, f"camera{number}.Pmat.cal", video))) @ np.linalg.inv(
        alignment
    )
    left, _, right = np.linalg.svd(extrinsic[:, :3])
    pose = Pose(TABLE - np.linalg.solve(extrinsic[:, :3], extrinsic[:, 3]), (left @ right).T)
    distortion = (*(values[f"kc{k}"] for k in "1234"), 0.0)
    return View(Camera(*SIZE, values["K11"], values["K22"], values["K13"] - 1, values["K23"] - 1, distortion), pose)


def _audio(audio: Array) -> Iterator[Entry]:
    yield Entry("/audio/audio_info", EPOCH, message("audio_common_msgs/AudioInfo", 16, RATE, "S16LE", 0, "wave"))
    for index in range(len(audio) // BLOCK):
        data = message("audio_common_msgs/AudioData", audio[index * BLOCK : (index + 1) * BLOCK].view(np.uint8).ravel())
        stamped = message("audio_common_msgs/AudioDataStamped", header(EPOCH + index * BLOCK_TIME), data)
        yield Entry("/audio/audio_stamped", EPOCH + (index + 1) * BLOCK_TIME + AUDIO_DELAY, stamped)


def _images(path: Path, start: float, camera: Camera, stamps: list[int]) -> Iterator[Entry]:
    """It adds each image's stamp to `stamps`."""
    video = cv2.VideoCapture(str(path))
    for stamp in itertools.count(EPOCH + round(start * SECOND), SECOND // 25):
        found, image = video.read()
        if not found:
            break
        if stamp >= EPOCH:
            stamps.append(stamp)
            png = message(
                "sensor_msgs/CompressedImage", header(stamp, OPTICAL), "png", cv2.imencode(".png", image)[1].ravel()
            )
            yield Entry("/camera/camera_info", stamp + IMAGE_DELAY, camera_info(stamp, OPTICAL, camera))
            yield Entry("/camera/image_raw/compressed", stamp + IMAGE_DELAY, png)
    if not stamps:
        raise InputError(f"Can't read any image from {path}. Download it again.")


def _truths(paths: list[Array], stamps: list[int], view: View, audio: Array) -> Iterator[Truth]:
    """These files don't say who speaks. With one person the speech detector does, and with more nobody is marked."""
    speech = speech_in(audio[:, 0].astype(np.float32)) if len(paths) == 1 else np.zeros(1, bool)
    for stamp in stamps:
        t = (stamp - EPOCH) / SECOND
        for person, path in enumerate(paths):
            if np.abs(path[:, 0] - t).min() < 0.03:
                from_table = np.array([np.interp(t, path[:, 0], axis) for axis in path[:, 2:5].T])
                mouth = TABLE + from_table
                speaking = bool(speech[min(int(t * RATE / len(audio) * len(speech)), len(speech) - 1)])
                yield truth_of(stamp, person, "", speaking, mouth, view, TABLE)
