"""A frame of one name at the fixed frame, whichever that is, so that RViz always has one to draw in."""

from __future__ import annotations

import numpy as np
from tf2_msgs.msg import TFMessage

from mpt_ros.cues import People, Value
from mpt_ros.io.frames import ORIGIN_FRAME
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import transform_to


class OriginFrame(Part):
    def set_up(self) -> None:
        self._publisher = self.entities.publisher(TFMessage, "/tf_static", qos.LATCHED)
        self._parent = ""

    def take(self, value: Value) -> None:
        if isinstance(value, People) and value.frame != self._parent:
            self._parent = value.frame
            link = transform_to(value, self.context.settings.frame_prefix + ORIGIN_FRAME, np.zeros(3))
            self._publisher.publish(TFMessage(transforms=[link]))
