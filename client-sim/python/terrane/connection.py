"""Logging in, and staying logged in through lost connections."""

import random
import secrets
import time
from collections.abc import Callable

from . import wire
from .cipher import NONCE_BYTES, Credential, Stream
from .errors import Closed, Reason
from .link import Connected, Disconnected, Link, split_address
from .wire import Message, Type

_PASSING = {Reason.LOST, Reason.UNREACHABLE, Reason.FULL, Reason.STOPPING, Reason.SLOW, Reason.TAMPERED,
            Reason.UNAVAILABLE}
_FIRST_PAUSE_S, _MAX_PAUSE_DOUBLINGS = 0.125, 4  # The jitter adds up to as much.
_CLUSTER_PAUSE_DOUBLINGS, _CLUSTER_DIAL_S = 1, 1.1  # Short, since another server may answer at once.
_LAST_REFUSAL = 127
_ANSWERS_TO_A_VOUCHER = {Type.CHALLENGE, Type.REFUSE, Type.REDIRECT}
_MAX_REDIRECTS = 16  # In a row, in case they lead in a circle.


class _Redirect(Exception):
    pass


class Connection:
    """Hands `deliver` each connection's welcome, and the messages that follow it."""

    def __init__(self, address: str, login: str | Credential, wishes: dict[str, object], timeout_s: float,
                 reconnect_s: float, deliver: Callable[[Message], None]) -> None:
        split_address(address)
        self.address = self._first_address = address
        self.closed: Closed | None = None
        self.welcomed = False
        self.may_have_missed_a_welcome = False
        self._login = login
        self._wishes = wishes | {"instance": secrets.randbits(32)}
        self._timeout_s, self._reconnect_s = timeout_s, reconnect_s
        self._deliver = deliver
        self._link: Link | None = None
        self._hello = b""
        self._streams: tuple[Stream, Stream] | None = None  # Ours and the server's.
        self._has_played = self._is_asking = self._is_dialling = self._is_in_cluster = False
        self._fallbacks: list[str] = []
        self._silence_s = timeout_s
        self._redirects = self._failures = 0
        self._heard_at = self._dial_at = self._give_up_at = 0.0

    def send(self, channel: int, message: bytes) -> None:
        assert self._link
        self._link.send(channel, self._streams[0].seal(channel, message) if self._streams else message)

    def update(self, wait_s: float) -> None:
        try:
            if self._link:
                self._link.wait(wait_s)
                self._receive(self._link)
            elif time.monotonic() >= self._dial_at:
                self._link, self._heard_at = Link(*split_address(self.address)), time.monotonic()
                self._is_dialling = True
            else:
                time.sleep(wait_s)
        except _Redirect as redirect:
            self._follow(str(redirect))
        except Closed as ending:
            self._lose(ending)
        except OSError as error:
            self._lose(Closed(Reason.UNREACHABLE, f"cannot reach {self.address}: {error}"))
        except wire.MALFORMED as error:
            self._lose(Closed(Reason.BAD_SERVER, f"{self.address} broke the protocol: {error!r}"))

    def close(self, ending: Closed) -> None:
        self._hang_up()
        self.closed = self.closed or ending

    def _hang_up(self) -> None:
        if self._link:
            self._link.close()
        self.may_have_missed_a_welcome |= self._is_asking
        self._link, self._streams, self.welcomed, self._is_asking = None, None, False, False

    def _follow(self, address: str) -> None:
        self._hang_up()
        self.address, self._redirects = address, self._redirects + 1
        self._is_in_cluster = self._redirects <= _MAX_REDIRECTS or self._has_played
        if self._redirects > _MAX_REDIRECTS:
            self._lose(Closed(Reason.UNREACHABLE, f"redirected more than {_MAX_REDIRECTS} times in a row"))

    def _lose(self, ending: Closed) -> None:
        self._hang_up()
        now = time.monotonic()
        if self._failures == 0:
            self._give_up_at = now + self._reconnect_s
        addresses = [*self._fallbacks, self._first_address]
        self.address = addresses[self._failures % len(addresses)]
        self._is_in_cluster |= ending.reason == Reason.UNAVAILABLE
        doublings = min(self._failures, _CLUSTER_PAUSE_DOUBLINGS if self._is_in_cluster else _MAX_PAUSE_DOUBLINGS)
        self._dial_at = now + _FIRST_PAUSE_S * (1 << doublings) * random.SystemRandom().uniform(1, 2)
        self._redirects, self._failures = 0, self._failures + 1
        is_expected = self._has_played or (self._is_in_cluster and ending.reason != Reason.FULL)
        is_worth_trying = ending.reason in (_PASSING if is_expected else (Reason.LOST, Reason.SLOW))
        if not is_worth_trying or now >= self._give_up_at:
            self.close(ending)

    def _receive(self, link: Link) -> None:
        for event in link.events():
            self._heard_at = time.monotonic()
            if isinstance(event, Connected):
                self._greet()
            elif isinstance(event, Disconnected):
                raise self._ending(event.code)
            else:
                self._open(event.channel, event.data)
        patience_s = _CLUSTER_DIAL_S if self._is_dialling and self._is_in_cluster else self._silence_s
        now = time.monotonic()
        is_out_of_patience = self._is_dialling and self._failures > 0 and now >= self._give_up_at
        if is_out_of_patience or now - self._heard_at > min(patience_s, self._timeout_s):
            raise self._ending(0)

    def _ending(self, code: int) -> Closed:
        if 0 < code <= _LAST_REFUSAL:
            return Closed(Reason.of_code(code), f"{self.address} ended the connection with code {code}")
        has_answered = self._has_played or not self._is_dialling
        return Closed(Reason.LOST if has_answered else Reason.UNREACHABLE, f"no answer from {self.address}")

    def _greet(self) -> None:
        self._is_dialling = False
        if isinstance(self._login, Credential):
            who: dict[str, object] = {"voucher": self._login.voucher, "nonce": secrets.token_bytes(NONCE_BYTES)}
        else:
            who = {"account": self._login}
        self._hello = wire.pack(Type.HELLO, wire.VERSION, who | self._wishes)
        self._is_asking = isinstance(self._login, str)
        self.send(wire.RELIABLE, self._hello)

    def _open(self, channel: int, packet: bytes) -> None:
        if isinstance(self._login, Credential) and not self._streams:
            if self._is_for_an_older_connection(channel, packet):
                raise Closed(Reason.LOST, f"{self.address} sent a packet of an older connection")
            self._answer(self._login, next(wire.unpack(packet), [None]))
        elif channel != wire.RELIABLE and not self.welcomed:
            return
        elif (opened := self._streams[1].open(channel, packet) if self._streams else packet) is not None:
            for message in wire.unpack(opened):
                self._handle(message)
        elif channel != wire.UNRELIABLE:
            raise Closed(Reason.TAMPERED, f"a packet from {self.address} did not open")

    def _is_for_an_older_connection(self, channel: int, packet: bytes) -> bool:
        """A new socket can get the port of a connection that the server has not yet given up."""
        return channel != wire.RELIABLE or (self._failures > 0 and wire.peek_type(packet) not in _ANSWERS_TO_A_VOUCHER)

    def _answer(self, credential: Credential, message: Message) -> None:
        if message[0] in (Type.REFUSE, Type.REDIRECT):
            self._handle(message)
        if message[0] != Type.CHALLENGE or len(message[1]) != NONCE_BYTES:
            raise ValueError("a token must be answered by a challenge")
        keying = (credential.secret, message[1], self._hello)
        self._streams = Stream("client", *keying), Stream("server", *keying)
        self._is_asking = True
        self.send(wire.RELIABLE, wire.pack(Type.PROOF))

    def _handle(self, message: Message) -> None:
        match message:
            case [Type.REFUSE, int(code), str(text), *_]:
                self._is_asking &= code not in (Reason.FULL, Reason.UNAVAILABLE)
                raise Closed(Reason.of_code(code), text)
            case [Type.REDIRECT, str(address), *_]:
                split_address(address)
                self._is_asking = False
                raise _Redirect(address)
            case [Type.FALLBACKS, int(silence_ms), list(addresses), *_]:
                for fallback in addresses:
                    split_address(fallback)
                self._fallbacks, self._silence_s, self._is_in_cluster = addresses, silence_ms / 1000, True
            case [Type.TICKET, bytes(secret), bytes(voucher), *_] if self._streams:
                self._login = Credential(secret, voucher)
            case [Type.WELCOME, *_]:
                self._deliver(message)
                self.welcomed = self._has_played = True
                self.may_have_missed_a_welcome = self._is_asking = False
                self._redirects = self._failures = 0
            case _ if self.welcomed:
                self._deliver(message)
