"""The Python client against real servers."""

import signal
import unittest
from contextlib import closing
from typing import Any
from unittest import mock

import enet  # type: ignore[import]

from real_server import Server
from terrane import Client, Closed, Position, Reason, Refused, UnknownOutcome, Value, wire


def wood(client: Client) -> int:
    return sum(stack["count"] for stack in client.player.props["inventory"] if stack["kind"] == "wood")


class Signpost:
    """Answers each hello with a redirect, once the mishaps are used up: (channel, packet), or a disconnect's code."""

    def __init__(self, target: str | None, *mishaps: tuple[int, bytes] | int) -> None:
        self._host = enet.Host(enet.Address(b"127.0.0.1", 0), 32, wire.CHANNELS, 0, 0)
        self.address = f"127.0.0.1:{self._host.address.port}"
        self._redirect = wire.pack(wire.Type.REDIRECT, target or self.address)
        self._mishaps = iter(mishaps)
        self.hellos = 0

    def serve(self) -> None:
        while (event := self._host.service(0)).type != enet.EVENT_TYPE_NONE:
            if event.type == enet.EVENT_TYPE_RECEIVE:
                self.hellos += 1
                answer = next(self._mishaps, (wire.RELIABLE, self._redirect))
                if isinstance(answer, int):
                    event.peer.disconnect(answer)
                else:
                    event.peer.send(answer[0], enet.Packet(answer[1], enet.PACKET_FLAG_RELIABLE))


class Play(unittest.TestCase):
    def join(self, server: Server, **login: Any) -> Client:
        client = Client(server.address, timeout_s=60, radius_m=192, **login)
        self.addCleanup(client.close)
        client.wait_until(lambda: client.ready)
        return client

    def assert_closes(self, reason: Reason, client: Client) -> None:
        with self.assertRaises(Closed) as caught:
            client.sleep(60)
        self.assertEqual(caught.exception.reason, reason)

    def test_guests_see_what_the_server_has_and_each_other(self) -> None:
        server = Server(self, "--time-scale", "0")
        ada, bob = self.join(server, account="ada"), self.join(server, account="bob")
        here = ada.player.position
        stored = server.admin("find", "tree", here.x, here.z, 150)["objects"]
        self.assertGreater(len(stored), 10)
        self.assertEqual({int(each["id"]) for each in stored},
                         {tree.id for tree in ada.find("tree") if here.distance_m(tree.position) <= 150})

        goal = Position(here.x + 3, 0, here.z)
        ada.walk_to(goal, within_m=0.1)
        self.assertLessEqual(ada.player.position.distance_m(goal), 0.1)
        self.assertEqual(ada.player.yaw_deg, 270)
        self.assertAlmostEqual(server.admin("object", "ada")["object"]["pos"][0], ada.player.position.x, 3)
        bob.wait_until(lambda: ada.player.position in [seen.position for seen in bob.find(name="ada")])
        self.assertNotIn("inventory", bob.objects[ada.player.id].props)

        crop = ada.act("build", None, {"kind": "crop"}, position=Position(here.x, here.y, here.z - 6), yaw_deg=90)
        self.assertEqual((wood(ada), ada.objects[crop].yaw_deg, ada.objects[crop].props["growth"]), (7, 90, 0))
        server.admin("time", "advance", 1800)
        ada.wait_until(lambda: bool(ada.objects[crop].props["growth"] > 0))
        self.assertEqual(ada.objects[crop].props["growth"], 0.5)
        ada.act("destroy", crop)
        self.assertNotIn(crop, ada.objects)
        self.assertRaisesRegex(Refused, "aboard", ada.act, "leave")

        said = [ada.request("say", None, {"text": f"hé {number}"}) for number in range(40)]
        ada.wait_until(lambda: said[-1].done)
        bob.wait_until(lambda: len(bob.events) == 40)
        self.assertEqual([(event.name, event.data["text"]) for event in bob.events],
                         [("chat", f"hé {number}") for number in range(40)])

        self.join(server, account="bob")
        self.assert_closes(Reason.REPLACED, bob)

    def test_a_driver_goes_with_its_boat_and_leaves_the_old_view_behind(self) -> None:
        server = Server(self)
        ada = self.join(server, account="ada")
        chest = ada.find(name="first-chest")[0]
        x, y, z = server.admin("object", "first-boat")["object"]["pos"]
        server.admin("teleport", "ada", x + 1, y, z)
        boat = ada.wait_until(lambda: ada.find(name="first-boat"))[0]
        ada.wait_until(lambda: ada.ready and chest.id not in ada.objects)
        self.assertEqual(ada.act("board", boat), "driver")
        ada.walk_to(Position(x + 3, y, z), within_m=0.1)
        self.assertEqual(ada.player.parent, boat.id)
        for name, seen in ("first-boat", ada.objects[boat.id]), ("ada", ada.player):
            for stored, mirrored in zip(server.admin("object", name)["object"]["pos"], seen.position):
                self.assertAlmostEqual(stored, mirrored, 2)

    def test_a_token_works_once_and_its_login_outlasts_a_crash_with_no_action_doubled(self) -> None:
        server = Server(self, tokens=True)
        token = server.token("Zoë")
        zoe = self.join(server, token=token)
        self.assertEqual(zoe.player.name, "Zoë")
        self.assert_closes(Reason.TOKEN, Client(server.address, token=token))
        self.assert_closes(Reason.TOKEN, Client(server.address, account="guest"))

        one_wood: Value = {"item": "wood", "count": 1}
        done = zoe.request("drop", None, one_wood)
        while server.admin("inventory", "Zoë")["inventory"][0]["count"] == 8:
            pass
        server.admin("set", "first-chest", "opened=true")  # Its commit is not before the drop's.
        server.kill()
        zoe._connection._hang_up()  # With the reply unread.
        lost = zoe.request("drop", None, one_wood)
        server.start()
        zoe.wait_until(lambda: done.done and lost.done and zoe.ready)
        self.assertEqual({pile.id for pile in zoe.find("pile")}, {done.result(), lost.result()})
        self.assertEqual(wood(zoe), 6)

        server.kill()
        unheard = zoe.request("drop", None, one_wood)
        with mock.patch.object(zoe._connection, "_timeout_s", 0.2):  # Only while no server could be too slow for it.
            zoe.wait_until(lambda: not zoe.ready)
        server.start()
        zoe.wait_until(lambda: unheard.done)
        self.assertEqual(wood(zoe), 5)
        server.admin("kick", "Zoë")
        self.assert_closes(Reason.KICKED, zoe)

    def test_an_action_is_unknown_once_another_has_played_or_the_server_stays_away(self) -> None:
        server = Server(self)
        ada = self.join(server, account="ada")
        server.process.send_signal(signal.SIGSTOP)
        unheard = ada.request("leave")
        server.kill()
        ada._connection._hang_up()
        server.start()
        self.join(server, account="ada").act("say", None, {"text": "mine now"})
        ada.wait_until(lambda: unheard.done)
        self.assertRaises(UnknownOutcome, unheard.result)
        ada.act("say", None, {"text": "back"})

        bob = self.join(server, account="bob", reconnect_s=0)
        server.process.terminate()
        self.assertEqual(server.process.wait(), 0)
        unheard = bob.request("leave")
        self.assert_closes(Reason.STOPPING, bob)
        self.assertRaises(UnknownOutcome, unheard.result)
        self.assert_closes(Reason.UNREACHABLE, Client(server.address, account="eve", timeout_s=0.1))

    def test_a_redirect_is_followed_but_not_round_a_circle(self) -> None:
        server = Server(self, tokens=True)
        post = Signpost(server.address)
        ada = Client(post.address, token=server.token("ada"), radius_m=192, timeout_s=60)
        self.addCleanup(ada.close)
        ada.wait_until(lambda: post.serve() or ada.ready)  # type: ignore[func-returns-value]
        self.assertEqual((post.hellos, ada.player.name), (1, "ada"))

        circle = Signpost(None)
        with self.assertRaisesRegex(Closed, "redirected more than 16 times"):
            Client(circle.address, account="bob", timeout_s=60).wait_until(circle.serve)

    def test_a_first_login_that_is_lost_or_meets_an_older_connections_packets_is_tried_again(self) -> None:
        server = Server(self, tokens=True)
        sealed = bytes(40)
        for mishaps in [0, (wire.RELIABLE, sealed)], [128], [7], [(1, sealed)], [(wire.UNRELIABLE, sealed)]:
            post = Signpost(server.address, *mishaps)
            with self.subTest(mishaps), closing(Client(post.address, token=server.token("ada"), timeout_s=60)) as ada:
                ada.wait_until(lambda: post.serve() or ada.objects)  # type: ignore[func-returns-value]
                self.assertEqual(post.hellos, len(mishaps) + 1)

    def test_a_first_login_that_is_refused_or_answered_by_no_server_is_final(self) -> None:
        for mishap, reconnect_s, reason in (2, 60, "FULL"), ((0, bytes(40)), 60, "BAD_SERVER"), (0, 0, "LOST"):
            post = Signpost(None, mishap)
            with self.assertRaisesRegex(Closed, reason):
                Client(post.address, token="00" * 108, timeout_s=60, reconnect_s=reconnect_s).wait_until(post.serve)
            self.assertEqual(post.hellos, 1)


if __name__ == "__main__":
    unittest.main()
