"""One voice as 16 kHz mono, from an audio or video file or a bag."""

from __future__ import annotations

from pathlib import Path

import av
import numpy as np

from mpt_ros.cues import RATE, SECOND
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.io import audio_messages
from mpt_ros.io.audio_input import assumed_format
from mpt_ros.io.audio_stream import AudioStream
from mpt_ros.io.bags import is_bag, open_bag
from mpt_ros.io.best_channel import best_speech
from mpt_ros.io.media import open_media
from mpt_ros.io.playback import playback_channel
from mpt_ros.io.topics import find_roles, read_entries
from mpt_ros.settings import Settings

LONGEST = 600  # s


def read_voice(path: Path, settings: Settings, start: float = 0.0, end: float = np.inf) -> Array:
    """Return the best microphone between two times in seconds, less the spans in which the robot speaks."""
    channels = _from_bag(path, settings, start, end) if is_bag(path) else _from_file(path, start, end)
    if not channels.size:
        raise InputError(f"{path} has no audio in that span. Check the file, and --start and --end.")
    channels = np.nan_to_num(channels, posinf=0, neginf=0)
    return best_speech(channels - channels.mean(axis=1, keepdims=True), playback_channel(settings))


def _check_length(path: Path, seconds: float) -> None:
    if seconds > LONGEST:
        raise InputError(f"{path} is over the limit of {LONGEST} s. Choose a part with --start and --end.")


def _from_file(path: Path, start: float, end: float) -> Array:
    """Return (channels, samples)."""
    with open_media(path) as media:
        if not media.streams.audio:
            raise InputError(f"{path} has no sound. Name a file that has.")
        _check_length(path, min(end, (media.duration or 0) / av.time_base) - start)
        resampler = av.AudioResampler("flt", rate=RATE)
        pieces = []
        done = 0  # samples
        for frame in (each for coded in media.decode(audio=0) for each in _resampled(coded, resampler, path)):
            first, last = (round(np.clip(time * RATE - done, 0, frame.samples)) for time in (start, end))
            pieces.append(frame.to_ndarray().reshape(frame.samples, -1)[first:last].copy())
            done += frame.samples
            if done >= end * RATE:
                break
            _check_length(path, done / RATE - start)  # as a stream needn't state its duration
    return np.concatenate(pieces).T if pieces else np.zeros((1, 0))


def _resampled(frame: av.AudioFrame, resampler: av.AudioResampler, path: Path) -> list[av.AudioFrame]:
    try:
        return resampler.resample(frame)
    except ValueError as error:
        raise InputError(f"The sound of {path} changes its format on the way. Convert it to WAV first.") from error


def _from_bag(path: Path, settings: Settings, start: float, end: float) -> Array:
    with open_bag(path) as bag:
        _check_length(path, min(end, (bag.end - bag.start) / SECOND) - start)
        roles = find_roles(bag, settings, ("audio",))
        infos = [bag.first(topic) for topic, role in roles.items() if role == "audio_info"]
        stated = audio_messages.Format.from_info(infos[0]) if infos and infos[0] else assumed_format(settings)
        stream = None
        blocks = []
        is_muted = False
        for role, arrival, message in read_entries(bag, roles):
            if role == "robot_speaking":
                is_muted = bool(message.data)
            elif role == "audio" and start <= (arrival - bag.start) / SECOND <= end:
                chunk = audio_messages.decode(message, arrival, stated)
                stream = stream or AudioStream(chunk)
                if len(chunk.samples) and chunk.format == stream.format:
                    blocks += [block for _, block in stream.push(chunk, arrival) if not is_muted]
    return np.hstack(blocks) if blocks else np.zeros((1, 0))
