"""What all our nodes share: a lifecycle, the settings as parameters, and diagnostics."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription

from mpt_ros.errors import InputError
from mpt_ros.nodes.hosting.choices import Choices
from mpt_ros.nodes.hosting.diagnostics import Diagnostics
from mpt_ros.nodes.hosting.parameters import Parameters
from mpt_ros.settings import Settings

REPORT_PERIOD = 1.0  # s


class ManagedNode(LifecycleNode):
    """A subclass loads what it needs in `configure`, and touches the world only from `activate` on.

    While it isn't active it has no subscription and no device, so that deactivating it is a pause for privacy.
    """

    def __init__(self, name: str, stages: Collection[str] = ()) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.wall_clock = Clock(clock_type=ClockType.STEADY_TIME)  # which a paused bag doesn't stop
        self.diagnostics = Diagnostics(self)
        self._choices = Choices(self.get_namespace(), self.get_name())
        self._settings = Parameters(self, stages, self._choices, self.retune)
        self._while_active: ExitStack | None = None
        self._failure: Exception | None = None
        self._is_starting = False
        self._change_state = self._service_change_state.callback
        self._service_change_state.callback = self._change_state_if_possible
        self.create_timer(REPORT_PERIOD, self._report, clock=self.wall_clock)

    @property
    def settings(self) -> Settings:
        return self._settings.settings

    @property
    def is_active(self) -> bool:
        return self._while_active is not None

    def configure(self) -> None:
        """Load and check whatever may be slow or be refused. It may be called again after a cleanup."""

    def activate(self, undo: ExitStack) -> None:
        """Start, and put on `undo` what stops each thing."""
        raise NotImplementedError

    def retune(self, settings: Settings) -> None:
        """Take settings that have changed."""

    def finish_round(self) -> None:
        """Do what was put off until the messages that were ready had been taken."""

    def nap(self) -> float:
        """Return the seconds for which whatever comes next may wait."""
        return 0.0

    def problems(self) -> Mapping[str, str]:
        """Return what is wrong now, by subject. It is only asked while the node is active."""
        return {}

    def notes(self) -> Mapping[str, str]:
        """Return what else /diagnostics should show."""
        return {}

    def start(self) -> None:
        """Go as far through the lifecycle as the settings say. Raise whatever stops that."""
        if not self.settings.autostart:
            self.get_logger().info("Waiting for a lifecycle manager, as autostart is false.")
            return
        self._is_starting = True
        self.trigger_configure()
        if self._choices.is_paused:
            self.get_logger().info("Staying inactive, as it has been paused. `mpt pause --resume` activates it.")
        elif self._failure is None:
            self.trigger_activate()
        self._is_starting = False
        if self._failure is not None:
            raise self._failure

    def on_configure(self, _: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.configure)

    def on_activate(self, _: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._activate)

    def on_deactivate(self, _: LifecycleState) -> TransitionCallbackReturn:
        self._choices.note_switch(is_paused=True)
        return self._attempt(self._stop)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def destroy_node(self) -> None:
        self._stop()
        self._choices.close()
        super().destroy_node()

    def _activate(self) -> None:
        with ExitStack() as undo:
            self.activate(undo)
            if not self.settings.autostart and find_spec("bond"):
                from mpt_ros.nodes.hosting.bond import Bond

                undo.callback(Bond(self).destroy)
            self._while_active = undo.pop_all()
        self._choices.note_switch(is_paused=False)

    def _stop(self) -> None:
        undo = self._while_active
        self._while_active = None
        if undo is not None:
            undo.close()

    def _attempt(self, transition: Callable[[], None]) -> TransitionCallbackReturn:
        """rclpy would swallow an exception without a word."""
        self._failure = None
        try:
            transition()
        except Exception as error:
            self._failure = error
            if not self._is_starting:
                self.get_logger().error(str(error) if isinstance(error, InputError) else traceback.format_exc())
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _change_state_if_possible(self, request: ChangeState.Request, response: ChangeState.Response) -> Any:
        """rclpy would end the process on a transition that the present state doesn't have."""
        possible = [transition[0] for transition in self._state_machine.available_transitions]
        if request.transition.label or request.transition.id in possible:
            return self._change_state(request, response)
        return response

    def _report(self) -> None:
        if self.is_active:
            self.diagnostics.report(self.problems(), self.notes())
        elif self._failure is not None:
            self.diagnostics.report({"lifecycle": str(self._failure)}, {})
        else:
            self.diagnostics.report({}, {}, "Inactive: it neither listens, looks nor moves.")

    # rclpy would give each publisher and subscription two handlers of QoS events, and wait on them all in each round.
    def create_publisher(self, kind: type, topic: str, *arguments: Any, **options: Any) -> Publisher:
        callbacks = PublisherEventCallbacks(use_default_callbacks=False)
        with _refusing_a_clash(topic):
            return super().create_publisher(kind, topic, *arguments, event_callbacks=callbacks, **options)

    def create_subscription(self, kind: type, topic: str, *arguments: Any, **options: Any) -> Subscription:
        callbacks = SubscriptionEventCallbacks(use_default_callbacks=False)
        with _refusing_a_clash(topic):
            return super().create_subscription(kind, topic, *arguments, event_callbacks=callbacks, **options)


@contextmanager
def _refusing_a_clash(topic: str) -> Iterator[None]:
    try:
        yield
    except rclpy_implementation.RCLError as error:
        raise InputError(
            f"This node already uses {topic} for another type. Give follow.topic and gaze.topic names of their own."
        ) from error
