"""Staying with one person, to drive after them."""

from __future__ import annotations

import numpy as np

from mpt_ros.binding import Binding
from mpt_ros.cues import People, Person
from mpt_ros.geometry.pose import Pose

WALKING = 0.3  # m/s, above which a velocity gives a heading


class Follower:
    """It is bound to a person, so it finds them again on a later track, and never takes up another on theirs.

    With `by_name` it follows only whoever has the name now. `state` is `following`, `uncertain` while their
    place is too vague to drive to, or `lost`.
    """

    def __init__(self, person: Person, max_error: float, by_name: bool = False) -> None:
        self.state = "uncertain"
        self._binding = None if by_name else Binding(person)
        self._known_id = person.person_id if person.name else None  # of someone who was chosen with a name
        self._name = person.name
        self.max_error = max_error
        self._heading = 0.0

    def forget_ids(self) -> None:
        """Go by the name alone, since a tracker that is started again may give the ids to someone else."""
        self._binding = None
        self.state = "lost"

    def place(self, people: People) -> Pose | None:
        """Return where the person stands on the floor, facing the way that they last walked."""
        person = self._find(people)
        if person is None:
            self.state = "lost"
            return None
        self._name = person.name
        if np.linalg.eigvalsh(person.covariance[:2, :2])[1] > self.max_error**2:
            self.state = "uncertain"
            return None
        self.state = "following"
        x, y, _ = person.velocity
        if np.hypot(x, y) > WALKING:
            self._heading = float(np.arctan2(y, x))
        return Pose.from_xyz_rpy([*person.position[:2], 0, 0, 0, self._heading])

    def _find(self, people: People) -> Person | None:
        if self._binding is None:
            return next((person for person in people.people if self._name and person.name == self._name), None)
        person = self._binding.find(people)
        if person is not None and self._known_id not in (None, person.person_id):
            return None  # the name was wrong, and nobody can say whether the body or its owner was meant
        return person
