"""Each command as a user runs it, from its start to its exit, on small and large simulated inputs."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
import soundfile

from benchmarks.scaling import crowd
from benchmarks.voices import enrol_many
from mpt_ros.cues import RATE, Picture, Sound
from mpt_ros.io.recording import read_file
from mpt_ros.settings import Settings
from mpt_ros.simulation.sample_scene import SAMPLE
from mpt_ros.simulation.scene import Actor, Scene, sweep
from mpt_ros.simulation.simulator import write_scene
from mpt_ros.simulation.voices import enrolment_speech

MPT = [sys.executable, "-P", "-m", "mpt_ros.cli"]
# A fresh parent runs the command, or the child's peak memory would start at this process's.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(status, *usage[:3])
"""
FILM_SIZE = (1920, 1080)
FILM_RATE = 25  # images a second
ARRAY = "array.preset=respeaker_usb_v2"
PACING = Actor([(t, 1.8, 0.8 * np.sin(1.2 * t), 1.4) for t in np.arange(0, 30.1, 0.1)], [(0.2, 30)])


def _row(title: str, seconds: float, *words: object) -> list[str]:
    """`seconds` is the input's length."""
    command = [sys.executable, "-c", MEASURE, *MPT, *map(str, words)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    status, user, system, kilobytes = map(float, result.stdout.splitlines()[-1].split())
    if status:
        raise RuntimeError(f"{title} failed, so its cost says nothing: {result.stdout}{result.stderr}")
    return [title, f"{seconds:g}", f"{user + system:.1f}", f"{kilobytes / 1000:.0f}"]


def _sound_of(bag: Path) -> np.ndarray:
    return np.hstack([value.samples for value in read_file(bag, Settings()) if isinstance(value, Sound)]).T


def _write_film(path: Path, bag: Path) -> None:
    with av.open(str(path), "w") as media:
        video = media.add_stream("libx264", FILM_RATE, {"preset": "veryfast"}, width=FILM_SIZE[0], height=FILM_SIZE[1])
        audio = media.add_stream("aac", RATE, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.ascontiguousarray(_sound_of(bag).T[:1]), "flt", "mono")
        sound.sample_rate = RATE
        sound.pts = 0
        media.mux([*audio.encode(sound), *audio.encode(None)])
        for value in read_file(bag, Settings()):
            if isinstance(value, Picture):
                wide = cv2.resize(value.image[60:420], FILM_SIZE)  # the middle of the 4:3 image
                media.mux(video.encode(av.VideoFrame.from_ndarray(wide, "bgr24")))
        media.mux(video.encode(None))


def _write_repeated(path: Path, sound: np.ndarray, seconds: float) -> None:
    """The microphones are on the channels 1 to 4, as a USB ReSpeaker has them."""
    with soundfile.SoundFile(path, "w", RATE, 6) as file:
        while file.frames < seconds * RATE:
            file.write(np.pad(sound, ((0, 0), (1, 1))))


def _tracking_rows(folder: Path) -> Iterator[list[str]]:
    out = ["--out", folder / "tracks.csv"]
    bag = folder / "demo/bag"
    write_scene(bag.parent, SAMPLE, sweep(30, period=12))
    yield _row("`track` a bag: three walk, and the head turns", SAMPLE.seconds, "track", bag, *out)
    yield _row("with `--speech`", SAMPLE.seconds, "track", bag, *out, "--speech", folder / "speech")
    yield _row("with `--video`", SAMPLE.seconds, "track", bag, *out, "--video", folder / "overlay.mp4")
    yield _row("with 500 voices", SAMPLE.seconds, "track", bag, *out, "--voices", folder / "500")
    yield _row("`doctor` on that bag", SAMPLE.seconds, "doctor", bag)

    write_scene(folder / "still", SAMPLE)
    _write_film(folder / "film.mp4", folder / "still/bag")
    yield _row("`track` a 1080p MP4", SAMPLE.seconds, "track", folder / "film.mp4", *out)
    for title, scene in {
        "a bag: one stands and talks": crowd(seconds=20),
        "ten times as long": crowd(seconds=200),
        "8 people": crowd(people=8, seconds=20),
        "32 microphones": crowd(microphones=32, seconds=20),
    }.items():
        with tempfile.TemporaryDirectory() as other:
            write_scene(Path(other), scene)
            yield _row(f"`track` {title}", scene.seconds, "track", Path(other, "bag"), *out)
    for seconds in (360, 3600):
        _write_repeated(folder / "array.wav", _sound_of(folder / "still/bag"), seconds)
        yield _row("`track` an array's audio", seconds, "track", folder / "array.wav", *out, "--set", ARRAY)


def _voice_rows(folder: Path) -> Iterator[list[str]]:
    speech = enrolment_speech("john") / 20
    for seconds, count in ((10, 5), (600, 5), (10, 499)):
        voices = folder / f"{seconds}-{count}"
        enrol_many(voices, count)
        soundfile.write(folder / "voice.wav", np.resize(speech, seconds * RATE), RATE)
        for words in (["enroll", "john"], ["identify"]):
            yield _row(f"`{words[0]}` beside {count} voices", seconds, *words, folder / "voice.wav", "--voices", voices)


def rows() -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _voice_rows(folder)
        write_scene(folder / "pacing", Scene(30, [PACING]))
        yield _row("`calibrate`", 30, "calibrate", folder / "pacing/bag", "--out", folder / "calibration.yaml")
        enrol_many(folder / "500", 500)
        yield from _tracking_rows(folder)
