"""Deactivating or activating all of one robot's nodes."""

from __future__ import annotations

from threading import Event
from typing import Any

import rclpy
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import ListParameters
from rclpy.node import Node

from mpt_ros.errors import InputError
from mpt_ros.nodes.hosting.choices import note_switch_of_all
from mpt_ros.nodes.hosting.lifetime import executor_of
from mpt_ros.nodes.transport.discovery import await_discovery
from mpt_ros.nodes.transport.names import check_namespace
from mpt_ros.pipeline.stages import NODES
from mpt_ros.settings.sections import absolute

PATIENCE = 20.0  # s for an answer
STEPS = {  # by whether it is to be active, and by its state
    (False, State.PRIMARY_STATE_ACTIVE): [Transition.TRANSITION_DEACTIVATE],
    (True, State.PRIMARY_STATE_INACTIVE): [Transition.TRANSITION_ACTIVATE],
    (True, State.PRIMARY_STATE_UNCONFIGURED): [Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE],
}


def switch_nodes(namespace: str, is_active: bool, stop: Event) -> list[str]:
    """Return the nodes' names. If one fails, the others are still switched.

    `stop` cancels a resume. A pause holds from the start for nodes that are restarted, so it is always finished.
    """
    check_namespace(namespace)
    if not is_active:
        note_switch_of_all(namespace, is_paused=True)
    node = rclpy.create_node("mpt_pause")
    names = [absolute(namespace, name) for name in NODES]
    getters = {name: node.create_client(GetState, f"{name}/get_state") for name in names}
    changers = {name: node.create_client(ChangeState, f"{name}/change_state") for name in names}
    listers = {name: node.create_client(ListParameters, f"{name}/list_parameters") for name in names}
    clients = [(getters[name], changers[name], listers[name]) for name in names]
    await_discovery(lambda: _are_found(clients), stop if is_active else Event())
    if is_active:
        note_switch_of_all(namespace, is_paused=False)
    ours = [name for name in names if getters[name].service_is_ready() and _is_ours(node, listers[name])]
    failed = []
    for name in ours:
        answer = _call(node, getters[name], GetState.Request())
        steps = STEPS.get((is_active, answer.current_state.id), []) if answer else []
        changes = (_call(node, changers[name], ChangeState.Request(transition=Transition(id=step))) for step in steps)
        is_ended = is_active and answer and answer.current_state.id == State.PRIMARY_STATE_FINALIZED
        if answer is None or is_ended or not all(change and change.success for change in changes):
            failed.append(name)
    node.destroy_node()
    if not ours:
        raise InputError(f"None of our nodes runs in the namespace {namespace}. Check --namespace and ROS_DOMAIN_ID.")
    if failed:
        raise InputError(f"{', '.join(failed)} didn't switch. Read its log, and start it again if it was shut down.")
    return ours


def _are_found(clients: list[tuple[Any, Any, Any]]) -> bool:
    """Take each node's three clients. Return whether some node is found, and each that is has all its services."""
    found = [(changer, lister) for getter, changer, lister in clients if getter.service_is_ready()]
    return bool(found) and all(changer.service_is_ready() and lister.service_is_ready() for changer, lister in found)


def _is_ours(node: Node, client: Any) -> bool:
    """Another package's node may be called `camera` too, but it hasn't our settings."""
    answer = _call(node, client, ListParameters.Request())
    return answer is None or "stgcf.depths" in answer.result.names


def _call(node: Node, client: Any, request: Any) -> Any:
    future = client.call_async(request)
    executor = executor_of(node)
    executor.spin_until_future_complete(future, PATIENCE)
    executor.remove_node(node)
    executor.shutdown()
    return future.result()
