"""Actions that wait for their replies."""

from collections.abc import Iterator
from typing import Any

from .errors import Error, Refused, UnknownOutcome

_WINDOW = 32
_MAX_WAITING = 1024


class Request:
    """An action that was started. `Client.update` brings its reply."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.done = False
        self._result: Any = None
        self._error: Error | None = Error(f"{name!r} has had no reply yet")

    def result(self) -> Any:
        """What the rules replied. Raises Refused or UnknownOutcome."""
        if self._error:
            raise self._error
        return self._result

    def _finish(self, result: Any, error: Error | None) -> None:
        self.done, self._result, self._error = True, result, error


class Actions:
    def __init__(self) -> None:
        self.next_number = 1
        self._open: dict[int, tuple[Request, bytes]] = {}  # By rising number.
        self._last_sent = 0  # In this connection.
        self._last_ever_sent = 0

    def add(self, name: str, message: bytes) -> Request:
        if len(self._open) >= _MAX_WAITING:
            raise Error(f"{_MAX_WAITING} actions are already waiting for their replies")
        request = Request(name)
        self._open[self.next_number] = request, message
        self.next_number += 1
        return request

    def take_due(self) -> Iterator[bytes]:
        oldest = next(iter(self._open), self.next_number)
        for number in range(max(self._last_sent + 1, oldest), min(oldest + _WINDOW, self.next_number)):
            self._last_sent, self._last_ever_sent = number, max(number, self._last_ever_sent)
            if number in self._open:
                yield self._open[number][1]

    def answer(self, number: int, ok: bool, result: Any) -> None:
        if number in self._open:
            self._open.pop(number)[0]._finish(result, None if ok else Refused(result))

    def resume(self) -> None:
        self._last_sent = 0

    def abandon(self, *, unsent_too: bool) -> None:
        for number in [number for number in self._open if unsent_too or number <= self._last_ever_sent]:
            request = self._open.pop(number)[0]
            request._finish(None, UnknownOutcome(f"the login ended before the reply to {request.name!r}"))
