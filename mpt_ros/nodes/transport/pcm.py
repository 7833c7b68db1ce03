"""Mono audio in whichever `audio_common_msgs` is installed: ros-drivers' or mgonzs13's, which share the name."""

from __future__ import annotations

from typing import Any

from audio_common_msgs import msg as audio
from std_msgs.msg import Header

from mpt_ros.cues import BLOCK, BLOCK_TIME, RATE, Speech
from mpt_ros.geometry.pose import Array
from mpt_ros.nodes.transport.fields import packed, time_message

IS_ROS_DRIVERS = hasattr(audio, "AudioDataStamped")
STAMPED = audio.AudioDataStamped if IS_ROS_DRIVERS else audio.AudioStamped
FULL_SCALE = 32767
PORTAUDIO_INT16 = 8


def _integers(speech: Speech) -> Array:
    return (speech.samples * FULL_SCALE).round().astype("<i2")


def data_message(speech: Speech) -> Any:
    if IS_ROS_DRIVERS:
        return audio.AudioData(data=packed("B", _integers(speech).view("u1")))
    return audio.AudioData(int16_data=packed("h", _integers(speech)))


def info_message() -> Any:
    if IS_ROS_DRIVERS:
        return audio.AudioInfo(channels=1, sample_rate=RATE, sample_format="S16LE", coding_format="wave")
    return audio.AudioInfo(format=PORTAUDIO_INT16, channels=1, rate=RATE, chunk=BLOCK)


def stamped_message(speech: Speech) -> Any:
    """The stamp is the first sample's."""
    data = data_message(speech)
    content = data if IS_ROS_DRIVERS else audio.Audio(audio_data=data, info=info_message())
    return STAMPED(header=Header(stamp=time_message(speech.end - BLOCK_TIME)), audio=content)
