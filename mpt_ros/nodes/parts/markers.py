"""People for RViz: names, covariance ellipsoids, headings, trails and particles."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from mpt_ros.cues import MILLISECOND, People, Person, Value
from mpt_ros.drawing.style import Trails, colour_of, label_of
from mpt_ros.geometry.pose import Array, Pose
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import header, pose_message, xyz

PERIOD = 95 * MILLISECOND
LIFETIME = Duration(nanosec=500 * MILLISECOND)
ARROW = np.array([0.35, 0.03, 0.03])  # m
REGION_95 = 2.796  # standard deviations, in three dimensions


class Markers(Part):
    def set_up(self) -> None:
        self._publisher = self.entities.publisher(MarkerArray, "mpt/markers", qos.CUES)
        self._trails = Trails()
        self._drawn_at = 0

    def take(self, value: Value) -> None:
        if not isinstance(value, People) or abs(value.stamp - self._drawn_at) < PERIOD:
            return
        self._drawn_at = value.stamp
        if self._publisher.get_subscription_count():
            self._trails.add(value)
            markers = [marker for person in value.people for marker in self._draw(value, person)]
            self._publisher.publish(MarkerArray(markers=markers))

    def _draw(self, people: People, person: Person) -> Iterator[Marker]:
        blue, green, red = (channel / 255 for channel in colour_of(person))

        def marker(name: str, kind: int, size: Array | float, alpha: float, pose: Pose, **more: object) -> Marker:
            return Marker(
                header=header(people),
                ns=name,
                id=person.id,
                type=kind,
                pose=pose_message(pose),
                lifetime=LIFETIME,
                scale=xyz(Vector3, np.broadcast_to(size, 3)),
                color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
                **more,
            )

        variances, axes = np.linalg.eigh(person.covariance)
        ellipsoid = Pose(person.position, axes * np.sign(np.linalg.det(axes)))
        above = Pose(person.position + np.array([0, 0, 0.3]))
        particles = [xyz(Point, particle) for particle in person.particles]
        trail = [xyz(Point, place) for place in self._trails.of(person)]
        yield marker("mouths", Marker.SPHERE, 0.2 if person.has_floor else 0.1, 1.0, Pose(person.position))
        yield marker("covariances", Marker.SPHERE, 2 * REGION_95 * np.sqrt(variances), 0.2, ellipsoid)
        yield marker("names", Marker.TEXT_VIEW_FACING, 0.18, 1.0, above, text=label_of(person))
        yield marker("particles", Marker.POINTS, 0.015, 0.8, Pose(), points=particles)
        if person.orientation is not None:
            yield marker("heads", Marker.ARROW, ARROW, 0.8, Pose(person.position, person.orientation))
        if len(trail) > 1:
            yield marker("trails", Marker.LINE_STRIP, 0.015, 0.8, Pose(), points=trail)
