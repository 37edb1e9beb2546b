"""Tokens, and the sealing of packets: docs/security.md."""

import hmac
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from .wire import CHANNELS, UNRELIABLE

NONCE_BYTES = 16
_SECRET_BYTES = 32
_TOKEN_BYTES = range(106, 170)
_COUNTER_BYTES = 4
_TAG_BYTES = 12


class Credential(NamedTuple):
    """A token or a ticket."""

    secret: bytes
    voucher: bytes

    @classmethod
    def of_token(cls, token: str) -> "Credential":
        try:
            data = bytes.fromhex(token)
        except ValueError:
            data = b""
        if len(data) not in _TOKEN_BYTES:
            raise ValueError("a token is 212 to 338 hexadecimal digits")
        return cls(data[:_SECRET_BYTES], data[_SECRET_BYTES:])


class Stream:
    """The packets of one sender, "client" or "server", in one connection."""

    def __init__(self, sender: str, secret: bytes, server_nonce: bytes, hello: bytes) -> None:
        self._aes_key, self._mac_key = (
            hmac.digest(secret, f"{sender} {use}".encode() + server_nonce + hello, "sha256") for use in ("aes", "mac"))
        self._next = [0] * CHANNELS

    def seal(self, channel: int, message: bytes) -> bytes:
        counter = self._next[channel].to_bytes(_COUNTER_BYTES, "big")  # Overflows rather than repeat a keystream.
        self._next[channel] += 1
        body = counter + self._crypt(channel, counter, message)
        return body + self._tag(channel, body)

    def open(self, channel: int, packet: bytes) -> bytes | None:
        """None if the packet is forged, repeated or out of order."""
        body, tag = packet[:-_TAG_BYTES], packet[-_TAG_BYTES:]
        counter = body[:_COUNTER_BYTES]
        skipped = int.from_bytes(counter, "big") - self._next[channel]
        in_order = skipped >= 0 if channel == UNRELIABLE else skipped == 0
        if len(counter) < _COUNTER_BYTES or not in_order or not hmac.compare_digest(tag, self._tag(channel, body)):
            return None
        self._next[channel] += skipped + 1
        return self._crypt(channel, counter, body[_COUNTER_BYTES:])

    def _tag(self, channel: int, body: bytes) -> bytes:
        return hmac.digest(self._mac_key, bytes([channel]) + body, "sha256")[:_TAG_BYTES]

    def _crypt(self, channel: int, counter: bytes, data: bytes) -> bytes:
        block = bytes([channel]) + bytes(7) + counter + bytes(4)
        return Cipher(algorithms.AES(self._aes_key), modes.CTR(block)).encryptor().update(data)
