"""The Python client in a real cluster."""

import unittest

from real_server import NATS, ROOT, Server, start_nats
from terrane import Client, Position


@unittest.skipUnless(NATS.exists(), "there is no nats-server; ./dev test fetches it")
class Cluster(unittest.TestCase):
    def setUp(self) -> None:
        self.url = start_nats(self)

    def serve(self, zone: str) -> Server:
        return Server(self, "--world", str(ROOT / "tests/cluster/world"), "--cluster", self.url, "--zone", zone)

    def test_it_follows_a_hand_over_and_a_failover(self) -> None:
        north, _, east, west, spare = map(self.serve, ["ne", "nw", "se", "sw", "sw"])
        ada = Client(north.address, account="ada")
        self.addCleanup(ada.close)
        ada.wait_until(lambda: ada.ready and ada.find(name="sw"))
        chest = ada.find(name="sw")[0]
        self.assertEqual((east.admin("status")["players"], north.admin("status")["players"]), (1, 0))

        ada.walk_to(Position(-30, 0, 20))
        self.assertEqual(ada.act("deposit", chest), [1, 4000001])
        self.assertEqual(west.admin("status")["players"], 1)

        west.kill()
        north.kill()
        self.assertEqual(ada.act("deposit", chest), [2, 4000002])
        self.assertEqual(spare.admin("status")["players"], 1)


if __name__ == "__main__":
    unittest.main()
