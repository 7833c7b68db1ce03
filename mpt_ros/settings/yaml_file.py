"""The values in a YAML file of settings. It may be plain, or a ROS parameter file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from mpt_ros.errors import InputError

LARGEST = 2**18  # bytes
MOST_NODES = 50_000  # once every alias is expanded
DEEPEST = 20
PARAMETERS = "ros__parameters"
MERGE = "tag:yaml.org,2002:merge"
NULL = "tag:yaml.org,2002:null"


class Entry(NamedTuple):
    nodes: str  # the absolute name of those that it is for, perhaps with wildcards; empty in a plain file
    name: str  # dotted
    value: Any  # text, so that each setting's own type decides what `no` or `1e-3` means; None if it is left empty


def read_entries(path: Path) -> list[Entry]:
    tree = _compose(path)
    entries = []
    for keys, value in _leaves(tree, ()) if tree else ():
        if PARAMETERS not in keys:
            entries.append(Entry("", ".".join(keys), value))
            continue
        split = keys.index(PARAMETERS)
        nodes = "".join(f"/{key.strip('/')}" for key in keys[:split] if key.strip("/")) or "/**"
        if keys[split + 1 :]:
            entries.append(Entry(nodes, ".".join(keys[split + 1 :]), value))
    return entries


def _compose(path: Path) -> yaml.Node | None:
    too_deep = InputError(f"{path} nests too deeply, or repeats itself through aliases. Write the settings out.")
    try:
        with path.open("rb") as file:
            text = file.read(LARGEST + 1)
        if len(text) > LARGEST:
            raise InputError(f"{path} is over the limit of {LARGEST // 1024} kB for settings. Name the right file.")
        tree = yaml.compose(text, yaml.SafeLoader)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}. Correct it there.") from error
    except RecursionError:
        raise too_deep from None
    if tree is not None and not isinstance(tree, yaml.MappingNode):
        raise InputError(f"{path} has no settings. Write them as `name: value` lines.")
    if tree is not None and not _is_bounded(tree):
        raise too_deep
    return tree


def _is_bounded(tree: yaml.Node) -> bool:
    waiting = [(tree, 0)]
    for _ in range(MOST_NODES):
        if not waiting:
            return True
        node, depth = waiting.pop()
        if depth > DEEPEST:
            return False
        if isinstance(node, yaml.MappingNode):
            waiting += [(part, depth + 1) for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(child, depth + 1) for child in node.value]
    return False


def _leaves(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(node, yaml.MappingNode):
        for key, child in _members(node):
            yield from _leaves(child, (*keys, key))
    else:
        yield keys, None if node.tag == NULL else _items(node)


def _members(mapping: yaml.Node) -> list[tuple[str, yaml.Node]]:
    """Return its own, and those that `<<` merges in. Its own win, and then those of the earlier mapping."""
    members = [(str(key.value), child) for key, child in mapping.value if key.tag != MERGE]
    for merged in (child for key, child in mapping.value if key.tag == MERGE):
        for other in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
            known = {key for key, _ in members}
            inherited = _members(other) if isinstance(other, yaml.MappingNode) else [("<<", other)]
            members += [(key, child) for key, child in inherited if key not in known]
    return members


def _items(node: yaml.Node) -> Any:
    return [_items(child) for child in node.value] if isinstance(node, yaml.SequenceNode) else node.value
