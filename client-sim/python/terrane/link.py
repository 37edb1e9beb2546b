"""One ENet connection."""

import select
import socket
from collections.abc import Iterator
from typing import NamedTuple

import enet  # type: ignore[import]

from .wire import CHANNELS, UNRELIABLE


class Connected(NamedTuple):
    pass


class Packet(NamedTuple):
    channel: int
    data: bytes


class Disconnected(NamedTuple):
    code: int


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f"an address is HOST:PORT, unlike {address!r}")
    return host, int(port)


class Link:
    """Raises OSError if the name does not resolve or the network fails."""

    def __init__(self, host: str, port: int) -> None:
        address = enet.Address(socket.gethostbyname(host).encode(), port)
        self._host = enet.Host(None, 1, CHANNELS, 0, 0)
        self._peer = self._host.connect(address, CHANNELS)

    def wait(self, seconds: float) -> None:
        self._host.flush()
        poller = select.poll()  # ENet's own wait would hold the interpreter's lock.
        poller.register(self._host.socket.fileno(), select.POLLIN)
        poller.poll(seconds * 1000)

    def events(self) -> Iterator[Connected | Packet | Disconnected]:
        while (event := self._host.service(0)).type != enet.EVENT_TYPE_NONE:
            if event.type == enet.EVENT_TYPE_CONNECT:
                self._peer.packetThrottleDeceleration = 0
                yield Connected()
            elif event.type == enet.EVENT_TYPE_RECEIVE:
                yield Packet(event.channelID, event.packet.data)
            else:
                yield Disconnected(event.data)

    def send(self, channel: int, data: bytes) -> None:
        self._peer.send(channel, enet.Packet(data, 0 if channel == UNRELIABLE else enet.PACKET_FLAG_RELIABLE))
        self._host.flush()

    def close(self) -> None:
        self._peer.disconnect_now()
