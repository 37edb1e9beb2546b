"""The Python client against the published vectors, and its rules for actions and values."""

import json
import unittest
from typing import Any

from real_server import ROOT
from terrane import Client, Refused, UnknownOutcome, wire
from terrane.actions import Actions
from terrane.cipher import Credential, Stream
from terrane.mirror import Mirror

ACCESS, MESSAGES = (json.loads((ROOT / "protocol/vectors" / name).read_bytes())
                    for name in ("access.json", "messages.json"))


def streams() -> dict[str, Stream]:
    keying = [bytes.fromhex(ACCESS["connection"][key]) for key in ("secret", "server_nonce", "hello")]
    return {sender: Stream(sender, *keying) for sender in ("client", "server")}


class Encryption(unittest.TestCase):
    def test_a_token_splits_into_its_secret_and_voucher(self) -> None:
        for each in ACCESS["tokens"]:
            secret, voucher = Credential.of_token(each["token"])
            self.assertEqual((secret.hex(), (secret + voucher).hex()), (each["secret"], each["token"]))

    def test_the_published_packets_are_sealed_and_open_once_and_only_unchanged(self) -> None:
        sealing, opening = streams(), streams()
        for each in ACCESS["connection"]["packets"]:
            channel, message, packet = each["channel"], bytes.fromhex(each["message"]), bytes.fromhex(each["packet"])
            self.assertEqual(sealing[each["from"]].seal(channel, message), packet)
            reader = opening[each["from"]]
            for at in range(len(packet)):
                self.assertIsNone(reader.open(channel, packet[:at] + bytes([packet[at] ^ 1]) + packet[at + 1:]))
                self.assertIsNone(reader.open(channel, packet[:at]))
            self.assertEqual(reader.open(channel, packet), message)
            self.assertIsNone(reader.open(channel, packet))

    def test_only_the_unreliable_channel_may_skip_a_packet(self) -> None:
        for channel, expected in (wire.RELIABLE, None), (wire.UNRELIABLE, b"second"):
            sender = streams()["server"]
            sender.seal(channel, b"first")
            self.assertEqual(streams()["server"].open(channel, sender.seal(channel, b"second")), expected)


class Messages(unittest.TestCase):
    def test_a_clients_messages_have_the_published_bytes(self) -> None:
        for each in MESSAGES["from_client"]:
            match each["message"]:
                case [wire.Type.MOVE, first, *runs]:
                    packed = wire.pack_move(first, [wire.Input(*run[1:]) for run in runs for _ in range(run[0])])
                case [wire.Type.ACT, *fields]:
                    packed = wire.pack_act(*fields)
                case fields:
                    packed = wire.pack(*fields)
            self.assertEqual(packed.hex(), each["bytes"])

    def play_session(self) -> Mirror:
        mirror = Mirror(next(wire.unpack(bytes.fromhex(MESSAGES["from_server"][0]["bytes"])))[2])
        for step in MESSAGES["from_server"]:
            for message in wire.unpack(bytes.fromhex(step["bytes"])):
                mirror.apply(message)
            for expected in step["objects"]:
                found = mirror[expected["id"]]
                self.assertEqual(expected, {
                    "id": found.id, "kind": found.kind, "yaw": found.yaw_deg * wire.TURN / 360,
                    "position": [round(each * wire.UNITS_PER_M) for each in found.position],
                    "props": {name: found.props.get(name) for name in expected["props"]}}, step["about"])
            self.assertFalse(mirror.keys() & step.get("absent", []), step["about"])
        return mirror

    def test_a_session_leaves_the_published_objects_and_each_malformed_packet_is_noticed(self) -> None:
        for each in MESSAGES["malformed"]:
            mirror = self.play_session()
            with self.assertRaises(wire.MALFORMED, msg=each["about"]):
                for message in wire.unpack(bytes.fromhex(each["bytes"])):
                    mirror.apply(message)

    def test_what_would_cost_the_connection_is_refused_with_its_place(self) -> None:
        client = Client("127.0.0.1:1", account="ada")  # Nothing is sent before the first update.
        circle: list[Any] = []
        circle.append(circle)
        bad: list[tuple[Any, str]] = [
            ({"a": [0, float("nan")]}, r"arguments\['a'\]\[1\]"), (1 << 63, "64-bit"), (b"x", "arguments must"),
            ("\0", "NUL"), ({1: 2}, "key"), (circle, "8 deep"), ("x" * 1100, "limit is 1100")]
        for arguments, complaint in bad:
            self.assertRaisesRegex(ValueError, complaint, client.request, "say", None, arguments)
        self.assertRaisesRegex(ValueError, "name", client.request, "")
        self.assertRaisesRegex(ValueError, "target", client.request, "open", 0)
        self.assertRaisesRegex(ValueError, "between", client.request, "build", position=(0, 0, 2e9))
        self.assertRaisesRegex(ValueError, "between", client.move, float("nan"), 0)
        self.assertRaisesRegex(ValueError, "HOST:PORT", Client, "localhost", account="ada")
        self.assertRaisesRegex(ValueError, "hexadecimal", Client, "127.0.0.1:1", token="abc")
        self.assertRaisesRegex(ValueError, "either", Client, "127.0.0.1:1")


class Requests(unittest.TestCase):
    def test_32_are_under_way_and_only_those_that_were_ever_sent_become_unknown(self) -> None:
        actions = Actions()
        requests = [actions.add("a", bytes([number])) for number in range(1, 36)]
        self.assertEqual(b"".join(actions.take_due()), bytes(range(1, 33)))
        actions.answer(2, False, "no")
        self.assertEqual(list(actions.take_due()), [])
        actions.answer(1, True, 5)
        self.assertEqual(b"".join(actions.take_due()), bytes([33, 34]))
        actions.resume()
        self.assertEqual(b"".join(actions.take_due()), bytes(range(3, 35)))
        actions.resume()
        actions.abandon(unsent_too=False)
        self.assertEqual(b"".join(actions.take_due()), bytes([35]))
        self.assertEqual(requests[0].result(), 5)
        self.assertRaisesRegex(Refused, "no", requests[1].result)
        self.assertRaises(UnknownOutcome, requests[33].result)


if __name__ == "__main__":
    unittest.main()
