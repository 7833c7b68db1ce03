"""Starting rclpy, and stopping cleanly on SIGINT or SIGTERM."""

from __future__ import annotations

import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event

import rclpy
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from mpt_ros.errors import InputError
from mpt_ros.nodes.hosting.managed import ManagedNode
from mpt_ros.nodes.hosting.parameters import BAD_SIM_TIME
from mpt_ros.nodes.transport.spinner import Spinner

ROS_ARGUMENTS = "After --ros-args, write -p NAME:=VALUE, -r OLD:=NEW or --params-file FILE."


class _RosLog(logging.Handler):
    """The stages' log, on /rosout."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


@contextmanager
def ros(arguments: Sequence[str] = ()) -> Iterator[Event]:
    """Yield an event that a signal sets. rclpy's own handlers would end the context under a running callback."""
    stop = Event()
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    _initialise(arguments)
    try:
        yield stop
    except InvalidParameterTypeException as error:  # of the one parameter that rclpy declares itself
        raise InputError(BAD_SIM_TIME) from error
    finally:
        rclpy.shutdown()
        if not stop.is_set():  # otherwise a second signal must not spoil the exit
            for number, handler in previous.items():
                signal.signal(number, handler)


def _initialise(arguments: Sequence[str]) -> None:
    try:
        rclpy.init(args=["mpt", *arguments], signal_handler_options=SignalHandlerOptions.NO)
    except rclpy_implementation.UnknownROSArgsError as error:
        raise InputError(f"ROS doesn't know {str(error).strip('[]')}. {ROS_ARGUMENTS}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"The argument {error.object!a} is not UTF-8. Type it again.") from error
    except rclpy_implementation.RCLError as error:
        cause = str(error).partition(", at /")[0].rstrip(".\n")  # the rest is places in rcl's source
        raise InputError(f"ROS {cause}. Check the ROS_ variables and the arguments. {ROS_ARGUMENTS}") from error


def executor_of(*nodes: Node) -> SingleThreadedExecutor:
    executor = SingleThreadedExecutor(context=nodes[0].context)
    for node in nodes:
        executor.add_node(node)
    return executor


def run(make: Callable[[], ManagedNode], arguments: Sequence[str]) -> None:
    with ros(arguments) as stop:
        node = make()
        log = logging.getLogger("mpt_ros")
        log.handlers = [_RosLog(node)]
        node.start()
        spinner = Spinner(node)
        while not stop.wait(node.nap()):
            spinner.spin_once()
            node.finish_round()
        node.destroy_node()
    for number in (signal.SIGINT, signal.SIGTERM):  # Python restores the defaults while it exits
        signal.signal(number, signal.SIG_IGN)
