"""Running any part of the graph. An edge within that part is a call."""

from __future__ import annotations

import logging
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mpt_ros.cues import JUMP_BACK, JUMP_FORWARD, EndOfInput, Stamped, Step, Value
from mpt_ros.pipeline.stages import STAGES, StageSpec
from mpt_ros.pipeline.synchroniser import Synchroniser
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids, Selective, Stage, Tunable

log = logging.getLogger(__name__)


class _Latest(NamedTuple):
    stamp: int
    frame: str
    format: object


class _Hosted:
    """A stage, which is built anew when time jumps or a format changes."""

    def __init__(self, spec: StageSpec, settings: Settings) -> None:
        self.spec = spec
        self._settings = settings
        self._ids = Ids()
        self._rebuild()

    def _rebuild(self) -> None:
        self.stage = self.spec.build(self._settings, self._ids)
        self._selective = self.stage if isinstance(self.stage, Selective) else None
        self._synchroniser = Synchroniser(self.spec.stepped)
        self._latest: dict[type[Stamped], _Latest] = {}

    def needs(self, port: type[Value]) -> bool:
        return self._selective is None or self._selective.needs(port)

    def retune(self, settings: Settings) -> None:
        self._settings = settings
        if isinstance(self.stage, Tunable):
            self.stage.retune(settings)

    def rest(self) -> None:
        """Drop whatever the stage holds."""
        if self._latest:
            self._rebuild()

    def take(self, value: Value) -> Iterator[Value]:
        if isinstance(value, Stamped):
            if reason := self._discontinuity(value):
                log.info("%s starts afresh: %s.", self.spec.name, reason)
                yield from self._end()
                self._rebuild()
            self._latest[type(value)] = _Latest(value.stamp, value.frame, value.format)
        if isinstance(value, self.spec.stepped):
            yield from self._process(self._synchroniser.push(value))
        else:
            yield from self.stage.process(value)

    def flush(self) -> Iterator[Value]:
        yield from self._process(self._synchroniser.flush())
        yield from self._end()

    def _end(self) -> Iterable[Value]:
        return self.stage.process(EndOfInput()) if EndOfInput in self.spec.direct else ()

    def _process(self, steps: Iterable[Step]) -> Iterator[Value]:
        for step in steps:
            yield from self.stage.process(step)

    def _discontinuity(self, value: Stamped) -> str:
        """Return why the stage can't carry on with this value, or nothing if it can."""
        own = self._latest.get(type(value))
        follows_on = own and 0 <= value.stamp - own.stamp < JUMP_BACK and own.format == value.format
        if follows_on or not self._latest:
            return ""
        newest = max(latest.stamp for latest in self._latest.values())
        if value.stamp > newest + JUMP_FORWARD or (own and value.stamp < own.stamp - JUMP_BACK):
            return "time jumped"
        if any(latest.frame != value.frame for latest in self._latest.values()):
            return "the fixed frame changed"
        if own and own.format != value.format:
            return "its input changed"
        return ""


class Graph:
    """`outputs` are the ports that its stages fill, and `inputs` those that must be filled from outside.

    `is_wanted` says whether anything outside needs a port's values now.
    """

    def __init__(
        self,
        settings: Settings,
        specs: Iterable[StageSpec] = STAGES.values(),
        is_wanted: Callable[[type[Value]], bool] = lambda _: False,
    ) -> None:
        self._is_wanted = is_wanted
        self._hosted = [_Hosted(spec, settings) for spec in specs]
        self._takers: dict[type[Value], list[_Hosted]] = defaultdict(list)
        for hosted in self._hosted:
            for port in hosted.spec.inputs:
                self._takers[port].append(hosted)
        self.outputs = {port for hosted in self._hosted for port in hosted.spec.outputs}
        self.inputs = {port for hosted in self._hosted for port in hosted.spec.inputs} - self.outputs

    def stage[SomeStage: Stage](self, kind: type[SomeStage]) -> SomeStage:
        """Return the stage of that class that runs now. Don't keep it, as it may be built anew."""
        return next(hosted.stage for hosted in self._hosted if isinstance(hosted.stage, kind))

    def retune(self, settings: Settings) -> None:
        """Take settings of which only those that are `tuned_in` a stage have changed."""
        for hosted in self._hosted:
            hosted.retune(settings)

    def clear(self) -> None:
        """Drop all that the stages have seen and heard. Ids go on counting."""
        for hosted in self._hosted:
            hosted.rest()

    def needs(self, port: type[Value]) -> bool:
        """Return whether one of its stages has a use for a port's values now."""
        return any(hosted.needs(port) for hosted in self._takers[port])

    def _is_needed(self, port: type[Value]) -> bool:
        return self.needs(port) or self._is_wanted(port)

    def push(self, value: Value) -> Iterator[Value]:
        """Give a value to the stages that take it. Yield all that they make, and all that is made of that."""
        for hosted in self._takers[type(value)]:
            yield from self._spread(self._give(hosted, value))

    def _give(self, hosted: _Hosted, value: Value) -> Iterable[Value]:
        if hosted.spec.on_demand and not any(map(self._is_needed, hosted.spec.outputs)):
            hosted.rest()
            return ()
        return hosted.take(value)

    def run(self, values: Iterable[Value]) -> Iterator[Value]:
        """Push a whole recording. Yield its values, each followed by what was made of it."""
        return self.run_batches([value] for value in values)

    def run_batches(self, batches: Iterable[list[Value]]) -> Iterator[Value]:
        """Likewise, and in the same order. But a stage that depends on no other takes a whole batch in a row.

        That is quicker, as its code and its models stay in the processor's caches.
        """
        for batch in batches:
            yield from self._push_all(batch)
        for hosted in self._hosted:
            yield from self._spread(hosted.flush())

    def _push_all(self, values: list[Value]) -> Iterator[Value]:
        ready = {
            hosted: deque(list(self._give(hosted, value)) for value in values if type(value) in hosted.spec.inputs)
            for hosted in self._hosted
            if len(values) > 1 and self.inputs.issuperset(hosted.spec.inputs)
        }
        for value in values:
            yield value
            for hosted in self._takers[type(value)]:
                yield from self._spread(ready[hosted].popleft() if hosted in ready else self._give(hosted, value))

    def _spread(self, values: Iterable[Value]) -> Iterator[Value]:
        for value in values:
            yield value
            yield from self.push(value)
