"""Messages' fields: as a bag defines them, or as we know the drivers' for a bag that doesn't."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from rosbags.interfaces import MessageDefinition, MessageDefinitionFormat
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

_HEADER = "std_msgs/Header header"
ROS_DRIVERS = {
    "audio_common_msgs/msg/AudioData": "uint8[] data",
    "audio_common_msgs/msg/AudioDataStamped": f"{_HEADER}; AudioData audio",
    "audio_common_msgs/msg/AudioInfo": (
        "uint8 channels; uint32 sample_rate; string sample_format; uint32 bitrate; string coding_format"
    ),
}
# Another package of the same name, whose types can't share a store with those above.
MGONZS13 = {
    "audio_common_msgs/msg/AudioData": (
        "float32[] float32_data; int32[] int32_data; int16[] int16_data; int8[] int8_data; uint8[] uint8_data"
    ),
    "audio_common_msgs/msg/AudioInfo": "int32 format; int32 channels; int32 rate; int32 chunk",
    "audio_common_msgs/msg/Audio": "AudioData audio_data; AudioInfo info",
    "audio_common_msgs/msg/AudioStamped": f"{_HEADER}; Audio audio",
}
OTHERS = {
    "audio_utils_msgs/msg/AudioFrame": (
        f"{_HEADER}; string format; uint32 channel_count; uint32 sampling_frequency; uint32 frame_sample_count; "
        "uint8[] data"
    ),
    "naoqi_bridge_msgs/msg/AudioBuffer": f"{_HEADER}; uint16 frequency; uint8[] channel_map; int16[] data",
    "vision_msgs/msg/Point2D": "float64 x; float64 y",
    "vision_msgs/msg/Pose2D": "Point2D position; float64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/Detection2D": f"{_HEADER}; ObjectHypothesisWithPose[] results; BoundingBox2D bbox; string id",
    "vision_msgs/msg/Detection2DArray": f"{_HEADER}; Detection2D[] detections",
}


@cache
def typestore(mgonzs13: bool = False) -> Typestore:
    """Jazzy's types, with the audio drivers' and the detectors'."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in ((MGONZS13 if mgonzs13 else ROS_DRIVERS) | OTHERS).items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), name))
    return store


@lru_cache  # as rosbags generates code for each store, and many topics and bags share a definition
def recorded_typestore(definition: MessageDefinition, kind: str) -> Typestore | None:
    """Return a type and its parts as a bag defines them, or None if its definition is absent or unusable."""
    if not definition.data:
        return None
    store = get_typestore(Stores.EMPTY)
    try:
        if definition.format == MessageDefinitionFormat.MSG:
            store.register(get_types_from_msg(definition.data, kind))
        else:
            files = filter(None, re.split(r"={80}\nIDL: .*\n", definition.data))
            store.register({name: fields for idl in files for name, fields in get_types_from_idl(idl).items()})
        store.get_msgdef(kind)
    except (TypesysError, KeyError):  # the second for a part that it lacks
        return None
    return store
