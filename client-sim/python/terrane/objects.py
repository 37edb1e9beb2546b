"""Objects as a program sees them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .wire import TURN, UNITS_PER_M

_INTEGER = 2


class Position(NamedTuple):
    """Metres: +x east, +y up, +z south. A float holds every position of the wire exactly."""

    x: float
    y: float
    z: float

    def distance_m(self, other: "Position") -> float:
        """Along the ground, whatever the heights."""
        return math.hypot(other.x - self.x, other.z - self.z)


def position_of(x_units: int, y_units: int, z_units: int) -> Position:
    return Position(x_units / UNITS_PER_M, y_units / UNITS_PER_M, z_units / UNITS_PER_M)


def degrees_of(angle: int) -> float:
    return angle * 360 / TURN


@dataclass
class Clock:
    tick: int = 0
    tick_zero_us: int = 0
    step_us: int = 0

    @property
    def now_us(self) -> int:
        return self.tick_zero_us + self.tick * self.step_us


class Props(Mapping[str, Any]):
    """By name. One that changes with time is worked out when it is read."""

    def __init__(self, definitions: list[dict[str, Any]], given: list[list[Any]], clock: Clock) -> None:
        by_number = {entry[0]: entry for entry in given}
        self._clock = clock
        self._props: dict[str, tuple[Any, int, dict[str, Any]]] = {}
        for prop in definitions:
            if entry := by_number.get(prop["number"]):
                self._props[prop["name"]] = entry[1], entry[2] if len(entry) > 2 else 0, prop
            elif not prop.get("restricted"):
                self._props[prop["name"]] = prop["initial"], 0, prop

    def __getitem__(self, name: str) -> Any:
        value, since_us, prop = self._props[name]
        if "rate" not in prop:
            return value
        step, period_us, low, high = prop["rate"][:4]
        elapsed_us = max(self._clock.now_us - since_us, 0)
        periods = elapsed_us // period_us if prop["type"] == _INTEGER else elapsed_us / period_us
        return min(max(value + step * periods, min(low, value)), max(high, value))

    def __iter__(self) -> Iterator[str]:
        return iter(self._props)

    def __len__(self) -> int:
        return len(self._props)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True)
class Object:
    """An object as it was when it was looked up. `Client.objects[id]` gives its newest state."""

    id: int
    kind: str
    name: str | None
    position: Position
    yaw_deg: float
    pitch_deg: float
    roll_deg: float
    scale: float
    parent: int | None
    props: Mapping[str, Any]
