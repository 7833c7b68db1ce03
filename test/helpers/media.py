"""Video and audio files, as cameras and phones write them."""

from fractions import Fraction

import av
import numpy as np
import soundfile

RATE = 16000
TICK = Fraction(1, 1000)  # s


def write_film(path, images, samples=None, times=None, rotation=0, codec="aac"):
    """`images` are BGR, at 25 Hz unless `times` says otherwise. A player turns them by `rotation` degrees."""
    height, width = images[0].shape[:2]
    with av.open(str(path), "w") as media:
        video = media.add_stream("libx264", 25, {"preset": "ultrafast", "crf": "16"}, width=width, height=height)
        video.codec_context.time_base = TICK
        if rotation:
            video.set_display_rotation(rotation)
        if samples is not None:
            samples = np.reshape(samples, (len(samples), -1)).astype(np.float32)
            layout = av.AudioLayout(f"{samples.shape[1]}c")
            audio = media.add_stream(codec, RATE, layout=layout)
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", layout)
            frame.sample_rate = RATE
            frame.pts = 0
            media.mux([*audio.encode(frame), *audio.encode(None)])
        for image, time in zip(images, np.arange(len(images)) / 25 if times is None else times, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts = round(time / TICK)
            frame.time_base = TICK
            media.mux(video.encode(frame))
        media.mux(video.encode(None))
    return path


def images_in(path, start=0, end=None):
    with av.open(str(path)) as media:
        frames = zip(range(end or 10**9), media.decode(video=0), strict=False)
        return [frame.to_ndarray(format="bgr24") for index, frame in frames if index >= start]


def sound_in(path):
    with av.open(str(path)) as media:
        resampler = av.AudioResampler("flt", "mono", RATE)
        return np.concatenate(
            [each.to_ndarray()[0] for raw in media.decode(audio=0) for each in resampler.resample(raw)]
        )


class Car:
    """A span of the real conversation in a car. Its three faces are side by side, and two of them take turns."""

    COLUMNS = np.array([128, 320, 512])  # px

    def __init__(self, shared, start, end):
        folder = shared / "data/filmed/car"
        self.images = images_in(folder / "video.mp4", 25 * start, 25 * end)
        self.samples = soundfile.read(folder / "audio.flac", start=RATE * start, stop=RATE * end)[0]
        labels = np.loadtxt(folder / "people.csv", delimiter=",", skiprows=1)
        self.talkers = labels[labels[:, 4] == 1, 1].astype(int)[25 * start : 25 * end]
