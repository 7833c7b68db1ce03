"""Settings as declared ROS parameters."""

from __future__ import annotations

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.settings.schema import walk


def declare_settings(node: Node) -> Settings:
    """Check a node's overrides, and declare every setting, read-only, with the value in use.

    The node must have declared its overrides automatically. That is how a misspelt one comes to light, and
    how `2` can stand for `2.0`.
    """
    given = {name: parameter.value for name, parameter in node.get_parameters_by_prefix("").items()}
    settings = from_values(given)
    for name, declaration, value in walk(settings):
        if name in given:
            node.undeclare_parameter(name)
        descriptor = ParameterDescriptor(
            description=declaration.description, additional_constraints=declaration.allowed, read_only=True
        )
        node.declare_parameter(
            name, list(value) if isinstance(value, tuple) else value, descriptor, ignore_override=True
        )
    return settings
