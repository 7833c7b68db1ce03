"""When, and where, to look for bodies. A look costs as much as ten for a face, so they are rare."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mpt_ros.cues import SECOND, Picture
from mpt_ros.models import catalogue, runtime
from mpt_ros.vision.bodies import BlazePose, heads_of_boxes
from mpt_ros.vision.faces import Face
from mpt_ros.vision.head import Head
from mpt_ros.vision.matching import nearest_pairs
from mpt_ros.vision.silhouette import covers


@dataclass(frozen=True)
class BodySearchModel:
    worth_a_look: float = 0.55  # the score in the whole image, at which a new body gets a closer look
    sure: float = 0.75  # the score that it then needs
    faceless_after: float = 0.15  # s, after which a head needs a body
    close_rate: float = 1.5  # times the rate of searches, at which such heads get a look, in turn
    busy_rate: float = 0.5  # the share of that rate which is left while two faces are being read
    calm_delay: float = 3.0  # s by which a search is put off, while nothing stirs and every head shows its face
    outside_lasts: float = 2.0  # s after boxes from the robot's own detector, in which ours rests


SEARCH = BodySearchModel()


class BodySearch:
    """`rate` is how often the whole image is searched. Heads that show no face get a look in between."""

    def __init__(self, rate: float) -> None:
        path = runtime.find(catalogue.BODIES) if rate else None
        self._detector = BlazePose(path) if path else None
        self._period = round(SECOND / rate) if rate else 0
        self._wide_due = 0
        self._close_due = 0
        self._looked_at: dict[Head, int] = {}

    def search(self, picture: Picture, heads: Sequence[Head], stirred_at: int) -> list[Face]:
        """Put heads that show no face on their bodies. Return the bodies that are nobody's.

        `stirred_at` is when the image last changed, apart from the people who are known.
        """
        if picture.bodies is not None:
            self._wide_due = self._close_due = picture.stamp + round(SEARCH.outside_lasts * SECOND)
            return _share_out(heads_of_boxes(picture), heads, picture)
        if self._detector is None:
            return []
        is_calm = picture.stamp - stirred_at > self._period and all(not head.faceless for head in heads)
        if picture.stamp >= self._wide_due + (round(SEARCH.calm_delay * SECOND) if is_calm else 0):
            is_busy = sum(not head.faceless for head in heads) > 1
            self._wide_due = picture.stamp + round(self._period / (SEARCH.busy_rate if is_busy else 1))
            return self._search_everywhere(self._detector, picture, heads)
        faceless = [head for head in heads if head.faceless > SEARCH.faceless_after and not head.is_picture]
        if faceless and picture.stamp >= self._close_due:
            self._close_due = picture.stamp + round(self._period / SEARCH.close_rate)
            self._looked_at = {head: self._looked_at.get(head, 0) for head in faceless}
            neediest = min(faceless, key=self._looked_at.__getitem__)
            self._looked_at[neediest] = picture.stamp
            _share_out(self._detector.around(picture, neediest.face, _detected(heads)), heads, picture)
        return []

    def _search_everywhere(self, detector: BlazePose, picture: Picture, heads: Sequence[Head]) -> list[Face]:
        spare = _share_out(detector.everywhere(picture, _detected(heads)), heads, picture)
        likeliest = max(spare, key=lambda body: body.score, default=None)
        if likeliest is None or likeliest.score < SEARCH.worth_a_look:
            return []
        closer = [body for body in detector.around(picture, likeliest, _detected(heads)) if body.score >= SEARCH.sure]
        return _share_out(closer, heads, picture)


def _detected(heads: Sequence[Head]) -> list[Face]:
    return [head.face for head in heads if head.is_detected]


def _share_out(bodies: list[Face], heads: Sequence[Head], picture: Picture) -> list[Face]:
    """Give each head its body, the nearest pairs first. Return those that are left, and lie on no known person."""
    pairs = nearest_pairs(heads, bodies, Head.body_distance)
    for head, body in pairs.items():
        head.anchor_on_body(body, picture)
    spare = [body for body in bodies if body not in pairs.values()]
    turns = picture.view.quarter_turns
    return [body for body in spare if not any(covers(face, body.centre, turns) for face in _detected(heads))]
