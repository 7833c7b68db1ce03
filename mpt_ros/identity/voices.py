"""Telling apart the voices that come from one place: a small online diarisation."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mpt_ros.identity.scoring import Cohort, Sample, log_ratio


@dataclass(frozen=True)
class ClusteringModel:
    other_below: float = -3.0  # the log-likelihood ratio against every voice so far, at which a segment is a new one's
    shortest_new: float = 1.0  # s, of a segment that may begin another voice
    same_above: float = 2.0  # at which two are one voice; between these, a segment may hold both, and is left out
    settled: float = 1.5  # s of a voice, before which it takes such segments too
    unsettled_other_below: float = -1.0  # unless they are below this


CLUSTERING = ClusteringModel()


@dataclass(eq=False)
class Voice:
    """Segments that sound like one person."""

    sample: Sample
    heard_at: int  # the stamp of the latest
    person_id: int = 0  # of whoever it was last taken to belong to

    @property
    def seconds(self) -> float:
        return self.sample.seconds


Voices = tuple[Voice, ...]  # the one that was heard last comes last


def with_segment(voices: Voices, segment: Sample, stamp: int) -> Voices:
    """Return the voices once a segment has joined one, begun one, or been left out as doubtful."""
    if not voices:
        return (Voice(segment, stamp),)
    ratios = Cohort([voice.sample for voice in voices]).log_ratios(segment)
    nearest = voices[int(ratios.argmax())]
    is_settled = nearest.seconds >= CLUSTERING.settled
    if ratios.max() < (CLUSTERING.other_below if is_settled else CLUSTERING.unsettled_other_below):
        return (*voices, Voice(segment, stamp)) if segment.seconds >= CLUSTERING.shortest_new else voices
    if ratios.max() < CLUSTERING.same_above and is_settled:
        return voices
    joined = replace(nearest, sample=nearest.sample + segment, heard_at=stamp)
    others = []
    for voice in voices:
        if voice is nearest:
            continue
        if log_ratio(voice.sample, joined.sample) > CLUSTERING.same_above:  # it only seemed to be someone else's
            joined = replace(joined, sample=voice.sample + joined.sample)
        else:
            others.append(voice)
    return (*others, joined)
