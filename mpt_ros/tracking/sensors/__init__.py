"""Each kind of cue, as the tracker's measurements. A new kind is a module here, and a line in SENSORS."""

from __future__ import annotations

from collections.abc import Callable

from mpt_ros.settings import Settings
from mpt_ros.tracking.measurement import Sensor
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.sensors.camera import CameraSensor
from mpt_ros.tracking.sensors.microphones import ArraySensor

SENSORS: list[Callable[[Settings, Models], Sensor]] = [CameraSensor, ArraySensor]
