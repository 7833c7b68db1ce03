"""Reporting what the calibration stage finds, and keeping its correction as a file."""

from __future__ import annotations

from collections.abc import Mapping

from mpt_ros.calibration.reports import calibration_file, describe, suspicions
from mpt_ros.cues import Correction, Doubt, Value
from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.nodes.hosting.choices import state_folder
from mpt_ros.nodes.hosting.part import Part


class CalibrationReport(Part):
    def set_up(self) -> None:
        self._suspicions: dict[str, str] = {}
        self._report = ""

    def take(self, value: Value) -> None:
        if isinstance(value, Doubt):
            self._suspicions = suspicions(value)
        elif isinstance(value, Correction):
            self._suspicions = {}
            self._report = f"{describe(value, self.context.settings)} {self._offer(value)}"
            self.context.node.get_logger().warning(self._report)

    def _offer(self, correction: Correction) -> str:
        path = state_folder() / self.context.node.get_namespace().lstrip("/") / "latest-correction.yaml"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with staged(path) as draft:
                draft.write_text(calibration_file(correction))
        except (InputError, OSError) as error:
            return f"It couldn't be saved, so set ROS_HOME: {error}"
        return f"To start with that, copy {path} and name the copy in calibration:=FILE."

    def problems(self) -> Mapping[str, str]:
        return self._suspicions

    def notes(self) -> Mapping[str, str]:
        return {"calibration": self._report} if self._report else {}
