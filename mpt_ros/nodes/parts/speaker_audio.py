"""The floor-holder's audio, on the topics that an audio driver would have."""

from __future__ import annotations

from audio_common_msgs.msg import AudioData, AudioInfo

from mpt_ros.cues import Speech, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import pcm, qos
from mpt_ros.speech.floor_stream import FloorStream


class SpeakerAudio(Part):
    def set_up(self) -> None:
        # Those who listen to mgonzs13's driver take only its stamped message.
        kind, encode = (AudioData, pcm.data_message) if pcm.IS_ROS_DRIVERS else (pcm.STAMPED, pcm.stamped_message)
        self._outlets = [
            (self.entities.publisher(kind, "mpt/speaker/audio", qos.SPEECH), encode),
            (self.entities.publisher(pcm.STAMPED, "mpt/speaker/audio_stamped", qos.SPEECH), pcm.stamped_message),
        ]
        self.entities.publisher(AudioInfo, "mpt/speaker/audio_info", qos.LATCHED).publish(pcm.info_message())
        self._stream = FloorStream()

    def needs(self, port: type[Value]) -> bool:
        return port is Speech and any(outlet.get_subscription_count() for outlet, _ in self._outlets)

    def take(self, value: Value) -> None:
        for block in self._stream.take(value):
            for outlet, encode in self._outlets:
                if outlet.get_subscription_count():
                    outlet.publish(encode(block))
