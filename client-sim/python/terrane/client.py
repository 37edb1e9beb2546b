"""The client that a program holds."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from . import wire
from .actions import Actions, Request
from .cipher import Credential
from .connection import Connection
from .errors import Closed, Error, Reason
from .mirror import Mirror
from .objects import Object, Position
from .wire import TICK_S, TURN, UNITS_PER_M, Input, Message, Type, Value

_Found = TypeVar("_Found")
_MAX_PENDING_INPUTS = 32
_MAX_EVENTS = 1024
_MAX_STEP_M = 32767
_MAX_COORDINATE_M = 10**9
_MAX_RADIUS_M = 768
_POLL_S = 0.01


class Event(NamedTuple):
    """What the rules sent to this player."""

    name: str
    data: Any


class Client:
    """One player, as a guest (`account`) or by `token`. For one thread at a time.

    Nothing happens but in `update` and in the calls that wait. All of those raise Closed once the client has stopped,
    and those with a `timeout_s` raise TimeoutError. `with` waits until the client is `ready`, and closes it afterwards.
    """

    def __init__(self, address: str, *, account: str | None = None, token: str | None = None, radius_m: int = 0,
                 timeout_s: float = 10, reconnect_s: float = 60) -> None:
        if (account is None) == (token is None):
            raise ValueError("give either an account or a token")
        if account is not None and (not 1 <= len(account.encode()) <= 64 or "\0" in account):
            raise ValueError(f"an account has 1 to 64 bytes and no NUL, unlike {account!r}")
        if not 0 <= radius_m <= _MAX_RADIUS_M:
            raise ValueError(f"radius_m must be from 0 to {_MAX_RADIUS_M}, unlike {radius_m}")
        wishes = {"radii": [int(radius_m), 1, 1], "terrain": False}  # No ground, and the fewest far tiles.
        self.events: deque[Event] = deque(maxlen=_MAX_EVENTS)
        self._connection = Connection(address, account or Credential.of_token(token or ""), wishes, timeout_s,
                                      reconnect_s, self._receive)
        self._mirror: Mirror | None = None
        self._actions = Actions()
        self._inputs: deque[Input] = deque()
        self._first_input = 1
        self._inputs_sent_at = 0.0

    def __enter__(self) -> "Client":
        try:
            self.wait_until(lambda: self.ready)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close(Closed(Reason.LEFT, "the client was closed"))
        self._actions.abandon(unsent_too=True)

    @property
    def ready(self) -> bool:
        """Whether it is logged in, and has every object within its radius."""
        return self._connection.welcomed and self._world.is_whole()

    @property
    def objects(self) -> Mapping[int, Object]:
        """What the player can see, itself included, by id. It stands still while the client reconnects."""
        if self._mirror is None:
            return {}
        return self._mirror

    @property
    def player(self) -> Object:
        return self._world[self._world.player_id]

    @property
    def world_time_s(self) -> float:
        return self._world.clock.now_us / 1e6

    def find(self, kind: str | None = None, *, name: str | None = None) -> list[Object]:
        """The other objects of a kind or a name, nearest first."""
        me = self.player
        found = (each for each in self.objects.values()
                 if each.id != me.id and kind in (None, each.kind) and name in (None, each.name))
        return sorted(found, key=lambda each: (me.position.distance_m(each.position), each.id))

    def update(self, wait_s: float = 0) -> None:
        """Sends and receives what is due, after waiting up to `wait_s` for something to arrive."""
        if not self._connection.closed:
            self._connection.update(min(max(wait_s, 0), TICK_S))
        if self._connection.closed:
            self.close()
            raise Closed(self._connection.closed.reason, self._connection.closed.text)
        self._send_actions()
        if time.monotonic() - self._inputs_sent_at > TICK_S + _POLL_S:
            self._send_inputs()

    def wait_until(self, condition: Callable[[], _Found | None], timeout_s: float = 60) -> _Found:
        """Updates until `condition` returns something true, and returns that."""
        deadline = time.monotonic() + timeout_s
        while not (found := condition()):
            if time.monotonic() >= deadline:
                raise TimeoutError(f"still waiting after {timeout_s:g} s")
            self.update(_POLL_S)
        return found

    def sleep(self, seconds: float) -> None:
        """Unlike time.sleep, keeps the connection alive."""
        end = time.monotonic() + seconds
        while (left_s := end - time.monotonic()) > 0:
            self.update(min(left_s, _POLL_S))

    def move(self, x_m: float, z_m: float, *, y_m: float = 0, yaw_deg: float | None = None, jump: bool = False) -> bool:
        """Sends one tick's step, which the server cuts to the player's speed. It faces that way unless told otherwise.

        False, with nothing sent, while the client is not logged in or 32 steps are unconfirmed.
        """
        x, y, z = (_units(each, _MAX_STEP_M) for each in (x_m, y_m, z_m))
        body = self._world.body if self._connection.welcomed else None
        if not body or len(self._inputs) >= _MAX_PENDING_INPUTS:
            return False
        if yaw_deg is None and (x or z):
            yaw_deg = math.degrees(math.atan2(-x, -z))
        last_yaw = self._inputs[-1].yaw if self._inputs else body.yaw
        self._inputs.append(Input(x, z, last_yaw if yaw_deg is None else _angle(yaw_deg), y, bool(jump)))
        self._send_inputs()
        return True

    def walk_to(self, goal: Object | Position, within_m: float = 2, timeout_s: float = 60) -> None:
        """Goes in a straight line until the server has confirmed that the player is that near. It plans no path."""
        place = goal.position if isinstance(goal, Object) else Position(*goal)
        deadline = time.monotonic() + timeout_s
        while True:
            step_at = time.monotonic()
            body = self._world.body if self._connection.welcomed else None
            if body and not self._inputs and body.position.distance_m(place) <= within_m:
                return
            if step_at >= deadline:
                raise TimeoutError(f"still not within {within_m:g} m of {place} after {timeout_s:g} s")
            if body:
                self._step_toward(body.position, place, within_m)
            self.sleep(TICK_S * (1.1 if body and body.waiting else 1) - (time.monotonic() - step_at))

    def request(self, name: str, target: Object | int | None = None, arguments: Value = None, *,
                position: Position | None = None, yaw_deg: float = 0) -> Request:
        """Starts an action without waiting for its reply."""
        if self._connection.closed:
            self.update()
        pose = None
        if position is not None:
            pose = [*(_units(each, _MAX_COORDINATE_M) for each in Position(*position)), _angle(yaw_deg), 0, 0]
        target_id = target.id if isinstance(target, Object) else target
        request = self._actions.add(name, wire.pack_act(self._actions.next_number, name, target_id, pose, arguments))
        self._send_actions()
        return request

    def act(self, name: str, target: Object | int | None = None, arguments: Value = None, *,
            position: Position | None = None, yaw_deg: float = 0, timeout_s: float = 60) -> Any:
        """Does an action and returns its result, once that is stored. Raises Refused or UnknownOutcome."""
        request = self.request(name, target, arguments, position=position, yaw_deg=yaw_deg)
        self.wait_until(lambda: request.done, timeout_s)
        return request.result()

    @property
    def _world(self) -> Mirror:
        if self._mirror is None:
            raise Error("the client has not logged in yet: use `with`, or wait until it is ready")
        return self._mirror

    def _step_toward(self, confirmed: Position, place: Position, within_m: float) -> None:
        # Steps on their way count as taken, or the player would overshoot by a round trip.
        x_m = place.x - confirmed.x - sum(each.x for each in self._inputs) / UNITS_PER_M
        z_m = place.z - confirmed.z - sum(each.z for each in self._inputs) / UNITS_PER_M
        if (distance_m := math.hypot(x_m, z_m)) > within_m:
            share = min(1, self._world.speed_units / UNITS_PER_M / distance_m)
            self.move(x_m * share, z_m * share)

    def _send_actions(self) -> None:
        if self._connection.welcomed and self._world.body:
            for message in self._actions.take_due():
                self._connection.send(wire.RELIABLE, message)

    def _send_inputs(self) -> None:
        if self._connection.welcomed and self._inputs:
            self._connection.send(wire.UNRELIABLE, wire.pack_move(self._first_input, self._inputs))
            self._inputs_sent_at = time.monotonic()

    def _receive(self, message: Message) -> None:
        if message[0] == Type.WELCOME:
            self._begin(message[2])
        elif message[0] == Type.REPLY:
            self._actions.answer(*message[1:4])
        elif message[0] == Type.EVENT:
            self.events.append(Event(*message[1:3]))
        else:
            self._world.apply(message)
            while self._inputs and self._world.body and self._first_input <= self._world.body.last_input:
                self._inputs.popleft()
                self._first_input += 1

    def _begin(self, welcome: dict[str, Any]) -> None:
        self._mirror = Mirror(welcome)
        self._inputs.clear()
        self._first_input = 1
        if not welcome["resumed"] or self._connection.may_have_missed_a_welcome:
            self._actions.abandon(unsent_too=False)
        self._actions.resume()


def _units(metres: float, limit_m: int) -> int:
    if not abs(metres) <= limit_m:
        raise ValueError(f"{metres} m is not between -{limit_m} and {limit_m}")
    return round(metres * UNITS_PER_M)


def _angle(degrees: float) -> int:
    if not math.isfinite(degrees):
        raise ValueError(f"{degrees} is not an angle")
    return round(degrees % 360 * TURN / 360) % TURN
