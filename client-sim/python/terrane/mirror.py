"""What one connection has been told about the world."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from . import wire
from .objects import Clock, Object, Position, Props, degrees_of, position_of
from .wire import CELL_UNITS, STEP_UNITS, UNITS_PER_M, Message, Type

Cell = tuple[int, int]
_ROW_FIELDS = 14
_MAX_PARENTS = 4
_HEIGHT_WRAP = 1 << 24


@dataclass
class _Entry:
    object: Object
    cell: Cell | None  # None for the client's own player.
    slot: int | None
    tick: int
    seat: tuple[Position, float] | None  # In its parent's frame.


@dataclass
class Body:
    """What the player steers, as the server last confirmed it."""

    tick: int
    last_input: int
    position: Position
    yaw: int
    waiting: int
    vehicle: int | None


class Mirror(Mapping[int, Object]):
    def __init__(self, welcome: dict[str, Any]) -> None:
        self.player_id: int = welcome["player"]
        self._kinds = welcome["kinds"]
        self._radius = int(welcome["radii"][0]) * UNITS_PER_M
        self._min_x, self._min_z, self._max_x, self._max_z = map(int, welcome["bounds"][:4])
        self.clock = Clock()
        self.body: Body | None = None
        self.speed_units = 0
        self._entries: dict[int, _Entry] = {}
        self._slots: dict[tuple[Cell | None, int | None], _Entry] = {}
        self._whole_cells: set[Cell] = set()

    def __getitem__(self, id: int) -> Object:
        return self._placed(self._entries[id], _MAX_PARENTS)

    def __iter__(self) -> Iterator[int]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def is_whole(self) -> bool:
        """Whether the player has come, and every cell within its radius."""
        if not self.body or self.player_id not in self._entries:
            return False
        return all((cx, cz) in self._whole_cells
                   for cx, gap_x in _cells_along(self.body.position.x, self._radius, self._min_x, self._max_x)
                   for cz, gap_z in _cells_along(self.body.position.z, self._radius, self._min_z, self._max_z)
                   if math.hypot(gap_x, gap_z) < self._radius)

    def apply(self, message: Message) -> None:
        match message[0]:
            case Type.CLOCK:
                tick, time_us, step_us = message[1:4]
                self.clock.tick = max(self.clock.tick, tick)
                self.clock.tick_zero_us, self.clock.step_us = time_us - tick * step_us, step_us
            case Type.SELF:
                self._confirm(message)
                self.speed_units = max(message[9]["speed"], message[9]["swim_speed"])
            case Type.SNAPSHOT if self.body:
                self._confirm(message)
                for mover in wire.unpack_movers(message[9], message[4], message[6]):
                    self._move(mover, message[1])
            case Type.CELL:
                cx, cz, last, size, frame = message[1:6]
                for row in wire.unpack_rows(size, frame):
                    if row[0] != self.player_id:
                        self._put((cx, cz), row)
                if last:
                    self._whole_cells.add((cx, cz))
            case Type.DROP_CELL:
                cell = message[1], message[2]
                self._whole_cells.discard(cell)
                for id in [id for id, entry in self._entries.items() if entry.cell == cell]:
                    self._remove(id)
            case Type.OBJECT:
                self._put((message[1], message[2]), message[3])
            case Type.GONE if message[1] != self.player_id:
                self._remove(message[1])

    def _placed(self, entry: _Entry, parents_left: int) -> Object:
        found = entry.object
        if entry.seat and found.parent in self._entries and parents_left > 0:
            return _seated(found, self._placed(self._entries[found.parent], parents_left - 1), *entry.seat)
        if self.body and found.id in (self.player_id, self.body.vehicle):
            return replace(found, position=self.body.position, yaw_deg=degrees_of(self.body.yaw))
        return found

    def _confirm(self, message: Message) -> None:
        tick, last_input, _, x, y, z, yaw, details = message[1:9]
        self.clock.tick = max(self.clock.tick, tick)
        if not self.body or tick >= self.body.tick:
            _, waiting, _, _, _, vehicle = _padded(details, 6)
            self.body = Body(tick, last_input, position_of(x, y, z), yaw, waiting or 0, vehicle)

    def _put(self, cell: Cell, row: Message) -> None:
        id, kind, x, y, z, yaw, scale, props, name, pitch, roll, slot, tick, parent = _padded(row, _ROW_FIELDS)
        kind = self._kinds[kind]
        entry = _Entry(
            Object(id, kind["name"], name, position_of(cell[0] * CELL_UNITS + x, y, cell[1] * CELL_UNITS + z),
                   degrees_of(yaw), degrees_of(pitch or 0), degrees_of(roll or 0), scale / 256,
                   parent[0] if parent else None, Props(kind["props"], props or [], self.clock)),
            None if id == self.player_id else cell, slot, tick or 0,
            (position_of(*parent[1:4]), degrees_of(parent[4])) if parent else None)
        old = self._remove(id)
        if old and slot is not None and (old.cell, old.slot) == (cell, slot) and old.tick > entry.tick:
            entry.object = replace(entry.object, position=old.object.position, yaw_deg=old.object.yaw_deg)
            entry.tick = old.tick
        self._entries[id] = entry
        if slot is not None:
            self._slots[entry.cell, slot] = entry

    def _remove(self, id: int) -> _Entry | None:
        entry = self._entries.pop(id, None)
        if entry and self._slots.get((entry.cell, entry.slot)) is entry:
            del self._slots[entry.cell, entry.slot]
        return entry

    def _move(self, mover: wire.Mover, tick: int) -> None:
        entry = self._slots.get((mover.cell, mover.slot))
        if not entry or tick <= entry.tick:
            return
        y = round(entry.object.position.y * UNITS_PER_M)
        if mover.y_steps is not None:
            turns = round((y // STEP_UNITS - mover.y_steps) / _HEIGHT_WRAP)
            y = (mover.y_steps + turns * _HEIGHT_WRAP) * STEP_UNITS
        position = position_of(mover.cell[0] * CELL_UNITS + mover.x_steps * STEP_UNITS, y,
                               mover.cell[1] * CELL_UNITS + mover.z_steps * STEP_UNITS)
        entry.object, entry.tick = replace(entry.object, position=position, yaw_deg=degrees_of(mover.yaw)), tick


def _seated(child: Object, parent: Object, offset: Position, yaw_deg: float) -> Object:
    sin, cos = math.sin(math.radians(parent.yaw_deg)), math.cos(math.radians(parent.yaw_deg))
    x, y, z = parent.position
    position = Position(x + offset.x * cos + offset.z * sin, y + offset.y, z - offset.x * sin + offset.z * cos)
    return replace(child, position=position, yaw_deg=(parent.yaw_deg + yaw_deg) % 360)


def _padded(fields: list[Any], count: int) -> list[Any]:
    return (fields + [None] * count)[:count]


def _cells_along(at_m: float, radius: int, low: int, high: int) -> Iterator[tuple[int, int]]:
    """The cells within a radius on one axis, each with its distance in units."""
    at = round(at_m * UNITS_PER_M)
    for index in range(max(at - radius, low) // CELL_UNITS, min(at + radius, high) // CELL_UNITS + 1):
        yield index, max(index * CELL_UNITS - at, at - (index + 1) * CELL_UNITS, 0)
