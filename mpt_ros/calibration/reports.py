"""Corrections and doubts in words, and a correction as a calibration file."""

from __future__ import annotations

import yaml

from mpt_ros.cues import Correction, Doubt
from mpt_ros.settings import CalibrationSettings, Settings

SUSPECT_ARRAY = 0.7  # probability
SUSPECT_TIMING = 0.15  # s


def suspicions(doubt: Doubt) -> dict[str, str]:
    """Return what is probably wrong and isn't corrected yet, by subject."""
    found = {}
    if doubt.layout > SUSPECT_ARRAY:
        found["layout"] = (
            "The voices don't come from the faces, so the array may be turned, mirrored or in another order. "
            "Let someone in view talk from two places, or run `mpt calibrate`."
        )
    if doubt.timing > SUSPECT_TIMING:
        found["stamps"] = (
            f"The camera's or the audio's stamps may be offset, by about {doubt.timing:.1f} s. "
            "Turn the robot's head before someone, let a talker walk to and fro, or run `mpt calibrate`."
        )
    return found


def describe(correction: Correction, settings: Settings) -> str:
    return f"The calibration is corrected: {differences(correction, settings)}."


def differences(correction: Correction, settings: Settings) -> str:
    """Say how a correction differs from the settings."""
    given = settings.calibration
    given_order = tuple(map(int, given.order)) if len(given.order) > 1 else tuple(sorted(correction.order))
    changes = []
    if correction.order != given_order:
        changes.append(f"the array's channels are in the order {list(correction.order)}")
    if (correction.rotation - given.rotation) % 360:
        changes.append(f"the array is turned by {correction.rotation:+.0f}°")
    for sensor, offset, given_offset in (
        ("camera", correction.camera_offset, settings.camera.offset),
        ("audio", correction.audio_offset, settings.audio.offset),
    ):
        if offset != given_offset:
            changes.append(f"the {sensor}'s stamps are {abs(offset):.2f} s {'early' if offset > 0 else 'late'}")
    return ", and ".join(changes) or "all is as the settings give it"


def calibration_file(correction: Correction) -> str:
    """Return the text of a ROS parameter file. An offset of 0 is left out, so that other settings may give one."""
    layout: dict[str, object] = {"format": CalibrationSettings.format, "rotation": float(correction.rotation)}
    if len(correction.order) > 1:
        layout["order"] = [float(channel) for channel in correction.order]
    values = {"calibration": layout}
    for section, offset in (("audio", correction.audio_offset), ("camera", correction.camera_offset)):
        if offset:
            values[section] = {"offset": float(offset)}
    return yaml.safe_dump({"/**": {"ros__parameters": values}}, default_flow_style=None)
