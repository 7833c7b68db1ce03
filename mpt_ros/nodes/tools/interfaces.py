"""What the nodes offer, in words. The reference page is made from this, and a test holds it against the live graph."""

from __future__ import annotations

from typing import NamedTuple


class Interface(NamedTuple):
    name: str
    kind: str
    node: str
    meaning: str


_IMAGE = "sensor_msgs/msg/Image"
_STRING = "std_msgs/msg/String"
_WATCHED = "Drawn only while subscribed, and of a [backlog](architecture.md#load) only the last."
# fmt: off
TOPICS = tuple(Interface(*row) for row in (
    ("mpt/speaker/pose", "geometry_msgs/msg/PoseWithCovarianceStamped", "tracker",
     "The mouth of whoever has the floor, and their head's orientation where it is known, stamped at capture. "
     "Nothing while nobody has it."),
    ("mpt/speaker/name", _STRING, "tracker", "Their name, or empty. Latched."),
    ("mpt/people", "mpt_ros/msg/People", "tracker", "Every track, and who is on it, at each step."),
    ("mpt/events", "mpt_ros/msg/Event", "tracker",
     "A person arrived, returned, was named, began or stopped speaking, or was lost."),
    ("mpt/markers", "visualization_msgs/msg/MarkerArray", "tracker", f"People for RViz. {_WATCHED}"),
    ("/tf", "tf2_msgs/msg/TFMessage", "tracker", "The frame `speaker`."),
    ("/tf_static", "tf2_msgs/msg/TFMessage", "tracker", "The frame `mpt_origin`, at the fixed frame, for RViz."),
    ("mpt/stgcf", "mpt_ros/msg/Stgcf", "stgcf", "The acoustic maps and correlations, every 40 ms."),
    ("mpt/stgcf/image", _IMAGE, "stgcf", _WATCHED),
    ("mpt/visual_response", "mpt_ros/msg/VisualResponse", "visual", "Tracklets with their Siamese maps."),
    ("mpt/visual_response/image", _IMAGE, "visual", _WATCHED),
    ("mpt/overlay/image", _IMAGE, "visual", f"Heads, names, maps, weights and a view from above. {_WATCHED}"),
    ("mpt/fusion", "mpt_ros/msg/Fusion", "attention", "The attention weights and the fusion map."),
    ("mpt/fusion/image", _IMAGE, "attention", _WATCHED),
    ("mpt/calibration/correction", "mpt_ros/msg/Correction", "calibration", "The latest correction. Latched."),
    ("mpt/calibration/doubt", "mpt_ros/msg/Doubt", "calibration", "How wrong the calibration in use may be."),
    ("mpt/utterances", "mpt_ros/msg/Utterance", "speech", "Each finished stretch of one person's speech."),
    ("mpt/speech", "mpt_ros/msg/Speech", "speech", "Every talker's own audio while they speak, in blocks of 40 ms."),
    ("mpt/speaker/audio", "audio_common_msgs/msg/AudioData", "speech",
     "That of whoever has the floor: 16 kHz mono S16LE."),
    ("mpt/speaker/audio_stamped", "audio_common_msgs/msg/AudioDataStamped", "speech", "The same, stamped at capture."),
    ("mpt/speaker/audio_info", "audio_common_msgs/msg/AudioInfo", "speech", "Its format. Latched."),
    ("mpt/voice_scores", "mpt_ros/msg/VoiceScores", "speaker_id", "Evidence of who is on each track."),
    ("mpt/enrolment", "mpt_ros/msg/Enrolment", "speaker_id", "An enrolment's progress and result. Latched."),
    ("mpt/look_at", "geometry_msgs/msg/PointStamped", "gaze", "Where to look, while that person is seen or heard."),
    ("head_controller/joint_trajectory", "trajectory_msgs/msg/JointTrajectory", "gaze",
     "Only while gaze is enabled. See `gaze.controller` and `gaze.topic`."),
    ("mpt/follow/pose", "geometry_msgs/msg/PoseStamped", "gaze", "The followed person's place on the floor."),
    ("mpt/follow/state", _STRING, "gaze", "`released`, `following`, `uncertain` or `lost`. Latched."),
    ("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "all", "Rate, latency and problems, once a second."),
))
_SENSING = "stgcf, visual, speech"
SUBSCRIPTIONS = tuple(Interface(*row) for row in (
    ("audio/audio_stamped", "audio_common_msgs/msg/AudioDataStamped", "stgcf, speech",
     "`audio.topic`, or [another driver's type](robot.md#inputs). By default also `audio_stamped`, `audio/audio` or "
     "`audio`. Mono topics `channel0`, `channel1` and so on below any of those are joined."),
    ("audio/audio_info", "audio_common_msgs/msg/AudioInfo", "stgcf, speech", "Beside the audio."),
    ("mpt/robot_speaking", "std_msgs/msg/Bool", "stgcf, speech", "Mutes the audio, for at most 30 s without a repeat."),
    ("camera/image_raw", _IMAGE, "visual", "`camera.topic`, or else its `/compressed`."),
    ("camera/camera_info", "sensor_msgs/msg/CameraInfo", "stgcf, visual, gaze", "Beside the images."),
    ("aligned_depth_to_color/image_raw", _IMAGE, "visual", "Optional. See `camera.depth_topic`."),
    ("camera.detections_topic", "vision_msgs/msg/Detection2DArray", "visual", "Optional, on that setting's topic."),
    ("/tf", "tf2_msgs/msg/TFMessage", f"{_SENSING}, gaze", "See `namespaced_tf`."),
    ("/tf_static", "tf2_msgs/msg/TFMessage", f"{_SENSING}, gaze", "Likewise."),
    ("robot_description", _STRING, "gaze", "Only while gaze is enabled."),
    ("joint_states", "sensor_msgs/msg/JointState", "gaze", "Likewise."),
))
SERVICES = tuple(Interface(*row) for row in (
    ("mpt/start_tracklet", "mpt_ros/srv/StartTracklet", "visual", "Follow the head in a box."),
    ("mpt/ignore", "mpt_ros/srv/Ignore", "tracker", "Disregard a source such as a television, or release it."),
    ("mpt/forget_people", "std_srvs/srv/Trigger", "tracker", "Clear the memory of everyone who has gone."),
    ("mpt/name_person", "mpt_ros/srv/NamePerson", "speaker_id", "Name someone at once, and enrol them as they talk."),
    ("mpt/enroll", "mpt_ros/srv/Voice", "speaker_id", "Enrol whoever has the floor. It returns at once."),
    ("mpt/cancel_enrolment", "std_srvs/srv/Trigger", "speaker_id", "Stop each enrolment that has stored nothing yet."),
    ("mpt/list_voices", "mpt_ros/srv/ListVoices", "speaker_id", "The enrolled names."),
    ("mpt/rename_voice", "mpt_ros/srv/RenameVoice", "speaker_id", "Correct a name."),
    ("mpt/forget_voice", "mpt_ros/srv/Voice", "speaker_id", "Delete a voiceprint."),
    ("mpt/enable_gaze", "std_srvs/srv/SetBool", "gaze", "Let the head move, or stop commanding it."),
    ("mpt/follow", "mpt_ros/srv/Follow", "gaze", "Choose the person for `mpt/follow/pose`."),
    ("mpt/release", "std_srvs/srv/Trigger", "gaze", "Follow nobody."),
))
# fmt: on
