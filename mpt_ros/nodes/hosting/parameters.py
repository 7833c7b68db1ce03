"""Settings as declared ROS parameters."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from mpt_ros.errors import InputError
from mpt_ros.nodes.hosting.choices import Choices
from mpt_ros.nodes.transport.names import check_topics
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.settings.schema import Declaration, walk
from mpt_ros.settings.sections import NAMES, is_foreign

BAD_SIM_TIME = "use_sim_time is neither true nor false. Give it one of those, without quotes."


class Parameters:
    """Declares every setting with the value in use. Those that are tuned in one of `stages` may be changed.

    The node must have declared its overrides automatically. That is how a misspelt one comes to light, and
    how `2` can stand for `2.0`.
    """

    def __init__(
        self, node: Node, stages: Collection[str], choices: Choices, retune: Callable[[Settings], None]
    ) -> None:
        given = {name: parameter.value for name, parameter in node.get_parameters_by_prefix("").items()}
        if not isinstance(given.get("use_sim_time", False), bool):
            raise InputError(BAD_SIM_TIME)
        if foreign := [name for name in given if is_foreign(name)]:
            node.get_logger().warning(f"These parameters are no settings of ours: {', '.join(foreign)}.")
        if choices.values:
            node.get_logger().info(f"Keeping what was changed while it last ran: {choices.values}.")
        self._values = {name: value for name, value in given.items() if name not in foreign} | choices.values
        self._stages = stages
        self._choices = choices
        self._retune = retune
        self.settings = _checked(self._values)
        for name, declaration, value in walk(self.settings):
            if name in given:
                node.undeclare_parameter(name)
            initial = list(value) if isinstance(value, tuple) else value
            node.declare_parameter(name, initial, _descriptor(declaration), ignore_override=True)
        node.add_on_set_parameters_callback(self._change)

    def _change(self, parameters: Sequence[Parameter]) -> SetParametersResult:
        changes = {parameter.name: parameter.value for parameter in parameters if parameter.name in NAMES}
        try:
            settings = _checked(self._values | changes)
            for (name, declaration, old), (_, _, new) in zip(walk(self.settings), walk(settings), strict=True):
                if new != old and declaration.tuned_in not in self._stages:
                    raise InputError(f"{name} is only used by the node {declaration.tuned_in}. Set it there.")
            self._apply(settings)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if changes:
            self._values |= changes
            self._choices.values |= changes
            self._choices.save()
        return SetParametersResult(successful=True)

    def _apply(self, settings: Settings) -> None:
        """Go back to the earlier settings if the node refuses these."""
        earlier = self.settings
        if settings == earlier:
            return
        try:
            self.settings = settings
            self._retune(settings)
        except InputError:
            self.settings = earlier
            self._retune(earlier)
            raise


def _checked(values: dict[str, Any]) -> Settings:
    if unset := [name for name, value in values.items() if value is None]:
        raise InputError(f"{unset[0]} can't be left unset. Give it a value.")
    settings = from_values(values)
    check_topics(settings)
    return settings


def _descriptor(declaration: Declaration) -> ParameterDescriptor:
    """One that is tuned in another node isn't read-only, so that its refusal can say where."""
    return ParameterDescriptor(
        description=declaration.description,
        additional_constraints=declaration.allowed,
        read_only=not declaration.tuned_in,
        dynamic_typing=bool(declaration.tuned_in),
    )
