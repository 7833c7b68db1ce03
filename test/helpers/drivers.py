"""A recording, as other drivers would have published it."""

from dataclasses import replace

import cv2
import numpy as np
import soxr

from mpt_ros.cues import MILLISECOND, SECOND
from mpt_ros.io.messages import Entry, header, message
from mpt_ros.io.stamps import stamp_of
from mpt_ros.simulation.simulator import EPOCH

from helpers.scenes import AUDIO, IMAGE, INFO, seconds


def samples_of(recording):
    channels = next(entry.message.channels for entry in recording.entries if entry.topic == INFO)
    data = np.concatenate([entry.message.audio.data for entry in recording.entries if entry.topic == AUDIO])
    return data.view("<i2").reshape(-1, channels) / 32768


def packed(samples, sample_format):
    if sample_format == "F32LE":
        return samples.astype("<f4").view(np.uint8).ravel()
    wide = np.round(samples.clip(-1, 1) * (2**31 - 1)).astype("<i4").reshape(-1, 1).view(np.uint8)
    octets = wide[:, 4 - int(sample_format[1:3]) // 8 :]
    return (octets[:, ::-1] if sample_format.endswith("BE") else octets).ravel()


def stamped(start, end, data, *_):
    return message("audio_common_msgs/AudioDataStamped", header(start), message("audio_common_msgs/AudioData", data))


def unstamped(start, end, data, *_):
    return message("audio_common_msgs/AudioData", data)


def audio_utils(start, end, data, rate, channels):
    return message(
        "audio_utils_msgs/AudioFrame", header(end), "signed_16", channels, rate, len(data) // 2 // channels, data
    )


def naoqi(start, end, data, rate, channels):
    return message("naoqi_bridge_msgs/AudioBuffer", header(end), rate, np.zeros(channels, np.uint8), data.view("<i2"))


def with_audio(recording, change=None, rate=16000, sample_format="S16LE", chunk=512, driver=stamped, jitter=0, drift=0):
    """`change` edits the (frames, channels) samples. `jitter` is in ms, and `drift` is the card's error."""
    samples, rng = samples_of(recording), np.random.default_rng(0)
    samples = change(samples) if change else samples
    if rate != 16000 or drift:
        samples = soxr.resample(samples, 16000, rate * (1 + drift))
    info = message("audio_common_msgs/AudioInfo", samples.shape[1], rate, sample_format, 0, "wave")
    entries = [Entry(INFO, EPOCH, info)] if driver in (stamped, unstamped) else []
    for first in range(0, len(samples), chunk):
        part = samples[first : first + chunk]
        start, end = (EPOCH + round(index * SECOND / rate / (1 + drift)) for index in (first, first + len(part)))
        error = round(rng.uniform(-jitter, jitter) * MILLISECOND)
        data = packed(part, sample_format)
        entries.append(
            Entry(AUDIO, end + 5 * MILLISECOND, driver(start + error, end + error, data, rate, samples.shape[1]))
        )
    kept = recording.without(AUDIO, INFO).entries
    return replace(recording, entries=sorted(entries + kept, key=lambda entry: entry.arrival))


def as_mono_topics(recording):
    """As respeaker_ros has them: no stamps and no audio_info, with the first channel also on `/audio`."""
    channels = next(entry.message.channels for entry in recording.entries if entry.topic == INFO)

    def split(entry):
        if entry.topic != AUDIO:
            return None
        frames = entry.message.audio.data.view("<i2").reshape(-1, channels)
        topics = {"/audio": 0} | {f"/audio/channel{k}": k for k in range(channels)}
        return [
            Entry(topic, entry.arrival, message("audio_common_msgs/AudioData", frames[:, k].copy().view(np.uint8)))
            for topic, k in topics.items()
        ]

    return recording.edited(split).without(INFO)


def picture_of(entry):
    return cv2.imdecode(entry.message.data, cv2.IMREAD_COLOR)


def raw(head, array, encoding, padding=0):
    rows = np.pad(np.ascontiguousarray(array).view(np.uint8).reshape(len(array), -1), ((0, 0), (0, padding)))
    return message("sensor_msgs/Image", head, *array.shape[:2], encoding, 0, rows.shape[1], rows.ravel())


def compressed(head, image, kind="jpg"):
    return message("sensor_msgs/CompressedImage", head, kind, cv2.imencode(f".{kind}", image)[1].ravel())


def with_images(recording, change, start=-np.inf):
    def edit(entry):
        if entry.topic == IMAGE and seconds(entry.arrival) >= start:
            return [entry._replace(message=compressed(entry.message.header, change(picture_of(entry))))]
        return None

    return recording.edited(edit)


def restamped(entry, change):
    """The entry with every stamp in it moved by `change` nanoseconds."""

    def moved(part):
        return replace(part, header=header(stamp_of(part, 0) + change, part.header.frame_id))

    content = entry.message
    if hasattr(content, "transforms"):
        return entry._replace(message=replace(content, transforms=[*map(moved, content.transforms)]))
    return entry._replace(message=moved(content)) if hasattr(content, "header") else entry
