"""Messages as bytes, in the wire's own units: docs/protocol.md."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Union

import msgpack  # type: ignore[import]
import zstandard

VERSION = 1
CHANNELS, RELIABLE, UNRELIABLE = 3, 0, 2
TICK_S = 0.05
UNITS_PER_M = 1 << 16
CELL_UNITS = 1 << 23
STEP_UNITS = 512
TURN = 1 << 16
MAX_MESSAGE_BYTES = 1100
MAX_CHUNK_BYTES = 65536
MAX_DEPTH = 8

Value = Union[None, bool, int, float, str, Sequence["Value"], Mapping[str, "Value"]]
Message = list[Any]

# What taking apart a message of the wrong form raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, msgpack.UnpackException,
             zstandard.ZstdError)


class Type(IntEnum):
    """Without the messages about ground and far tiles, for which this client has no use."""

    HELLO = 1
    MOVE = 2
    ACT = 3
    PROOF = 5
    CHALLENGE = 30
    TICKET = 31
    WELCOME = 32
    REFUSE = 33
    CLOCK = 34
    SELF = 35
    REPLY = 36
    EVENT = 37
    CELL = 40
    DROP_CELL = 41
    OBJECT = 42
    GONE = 43
    SNAPSHOT = 44
    REDIRECT = 50
    FALLBACKS = 51


class Input(NamedTuple):
    x: int
    z: int
    yaw: int
    y: int = 0
    jump: bool = False


class Mover(NamedTuple):
    """A snapshot's record. `x` and `z` count from the cell's corner; `y` is modulo 2^24, or None on the ground."""

    cell: tuple[int, int]
    slot: int
    x_steps: int
    z_steps: int
    yaw: int
    y_steps: int | None


def pack(*fields: object) -> bytes:
    message: bytes = msgpack.packb(fields)
    if len(message) > MAX_MESSAGE_BYTES:
        raise ValueError(f"the message has {len(message)} bytes, and the limit is {MAX_MESSAGE_BYTES}")
    return message


def pack_move(first: int, inputs: Iterable[Input]) -> bytes:
    runs = ((len(list(run)), *(each if each.y or each.jump else each[:3])) for each, run in itertools.groupby(inputs))
    return pack(Type.MOVE, first, *runs)


def pack_act(request: int, name: str, target: int | None, pose: Sequence[int] | None, arguments: Value,
             view_time: int = 0) -> bytes:
    if not 1 <= len(name.encode()) <= 32 or "\0" in name:
        raise ValueError(f"an action's name has 1 to 32 bytes and no NUL, unlike {name!r}")
    if target is not None and (type(target) is not int or not 0 < target < 1 << 63):
        raise ValueError(f"the target {target!r} is not an object's id")
    return pack(Type.ACT, request, name, target, pose, _checked(arguments, "arguments", MAX_DEPTH), view_time)


def _checked(value: object, place: str, depth_left: int) -> object:
    """The value in plain types. The server would answer one that breaks these rules by disconnecting."""
    if isinstance(value, (Mapping, list, tuple)) and depth_left == 0:
        raise ValueError(f"{place} is nested more than {MAX_DEPTH} deep")
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) and "\0" not in key for key in value):
            raise ValueError(f"{place} has a key that is not text without NUL")
        return {key: _checked(item, f"{place}[{key!r}]", depth_left - 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_checked(item, f"{place}[{index}]", depth_left - 1) for index, item in enumerate(value)]
    if (value is None or (isinstance(value, int) and -1 << 63 <= value < 1 << 63)
            or (isinstance(value, float) and math.isfinite(value)) or (isinstance(value, str) and "\0" not in value)):
        return value
    raise ValueError(f"{place} must be None, a bool, a 64-bit integer, a finite float, text without NUL, "
                     "a list or a dict")


def peek_type(packet: bytes) -> int | None:
    """Of its first message, if it starts like one."""
    return packet[1] if len(packet) >= 2 and packet[0] & 0xf0 == 0x90 else None


def unpack(packet: bytes) -> Iterator[Message]:
    unpacker = msgpack.Unpacker(max_buffer_size=len(packet))  # Which also bounds the lengths that it believes.
    unpacker.feed(packet)
    while unpacker.tell() < len(packet):
        message = unpacker.unpack()
        if not isinstance(message, list) or type(message[0]) is not int:
            raise ValueError("a message must be an array that starts with its type")
        yield message


def unpack_rows(size: int, frame: bytes) -> list[Message]:
    """A chunk's rows, with whole ids."""
    if not 0 < size <= MAX_CHUNK_BYTES:
        raise ValueError(f"a chunk of {size} bytes")
    data = zstandard.ZstdDecompressor().stream_reader(frame).read(size + 1)
    if len(data) != size:
        raise ValueError("a chunk is not of the size that it claims")
    rows: list[Message] = msgpack.unpackb(data)
    for before, row in itertools.pairwise(rows):
        row[0] += before[0]
    return rows


def unpack_movers(data: bytes, own_x: int, own_z: int) -> Iterator[Mover]:
    bits = _Bits(data)
    while bits.left:
        cell = (own_x // CELL_UNITS + bits.take(4) - 8, own_z // CELL_UNITS + bits.take(4) - 8)
        slots: list[int] = []
        for first in itertools.count(0, 7):
            slots += [first + bit for bit in range(7) if bits.take(1)]
            if not bits.take(1):
                break
        for slot in slots:
            aloft = bits.take(1)
            yield Mover(cell, slot, bits.take(14), bits.take(14), bits.take(6) * TURN // 64,
                        bits.take(24) if aloft else None)
        bits.take(bits.left % 8)


class _Bits:
    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_MESSAGE_BYTES:
            raise ValueError("a snapshot is too long")
        self._rest = int.from_bytes(data, "little")
        self.left = 8 * len(data)

    def take(self, count: int) -> int:
        if count > self.left:
            raise ValueError("a snapshot's movers are cut short")
        taken = self._rest & ((1 << count) - 1)
        self._rest >>= count
        self.left -= count
        return taken
