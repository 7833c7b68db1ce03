"""How a setting is declared, and how a value as someone typed it is checked against that."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from mpt_ros.errors import InputError

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class _NotPointsError(ValueError):
    """A list has rows that aren't of three values each."""


@dataclass(frozen=True)
class Declaration:
    """A setting's default, which also fixes its type, and what else it may be."""

    default: Any
    description: str
    unit: str
    limits: tuple[float, float] | None
    counts: tuple[int, int] | None
    choices: tuple[str, ...]
    tuned_in: str  # the stage in whose node it can be changed while running, or none

    @property
    def allowed(self) -> str:
        """What the setting takes, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.limits is None:
            return "true or false" if isinstance(self.default, bool) else "text"
        span = f"from {self.limits[0]:.10g} to {self.limits[1]:.10g} {self.unit}".strip()
        if self.counts is None:
            return f"a whole number {span}" if isinstance(self.default, int) else f"a number {span}"
        return f"a list of {' to '.join(map(str, dict.fromkeys(self.counts)))} numbers {span}"

    def accept(self, name: str, value: Any) -> Any:
        """Return `value` as this setting's type. Text stands for what it spells."""
        try:
            return self._convert(value)
        except _NotPointsError:
            raise InputError(f"{name} is {value!r}. Give one flat list, or x, y and z in each row.") from None
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f"{name} is {value!r}. Give {self.allowed}.") from None

    def _convert(self, value: Any) -> Any:
        if isinstance(self.default, bool):
            return TRUTHS[str(value).strip().lower()]
        if self.counts is not None:
            items = _flattened(value)
            if not self.counts[0] <= len(items) <= self.counts[1]:
                raise ValueError
            return tuple(self._number(item) for item in items)
        if self.limits is not None:
            number = self._number(value)
            if isinstance(self.default, int) and not number.is_integer():
                raise ValueError
            return type(self.default)(number)
        if isinstance(value, list | dict) or (self.choices and value not in self.choices):
            raise ValueError
        return str(value)

    def _number(self, value: Any) -> float:
        if isinstance(value, bool) or self.limits is None or not self.limits[0] <= float(value) <= self.limits[1]:
            raise ValueError
        return float(value)


def _flattened(value: Any) -> list[Any]:
    """Return the items of a list, or of text that spells one. It may be a list of points, each of x, y and z."""
    if isinstance(value, str):
        rows = [row for part in re.split(r"[][();\n]", value) if (row := part.replace(",", " ").split())]
    else:
        rows = list(value) if all(isinstance(row, list | tuple) for row in value) else [value]
    if len(rows) > 1 and any(len(row) != 3 for row in rows):
        raise _NotPointsError
    return [item for row in rows for item in row]


def setting(
    default: Any,
    description: str,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    counts: tuple[int, int] | None = None,
    choices: tuple[str, ...] = (),
    tuned_in: str = "",
) -> Any:
    """Declare a dataclass field as a setting. `counts` bounds the length of a list."""
    declaration = Declaration(default, description, unit, limits, counts, choices, tuned_in)
    return field(default=default, metadata={"declaration": declaration})


def walk(section: Any, prefix: str = "") -> Iterator[tuple[str, Declaration, Any]]:
    """Each setting's dotted name, declaration and value."""
    for entry in fields(section):
        value = getattr(section, entry.name)
        if is_dataclass(value):
            yield from walk(value, f"{prefix}{entry.name}.")
        else:
            yield prefix + entry.name, entry.metadata["declaration"], value
