"""The Python client in a real cluster."""

import json
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from real_server import PATIENCE_S, ROOT, Server
from terrane import Client, Position

NATS = ROOT / "build/nats/nats-server"


@unittest.skipUnless(NATS.exists(), "there is no nats-server; ./dev test fetches it")
class Cluster(unittest.TestCase):
    def setUp(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        nats = subprocess.Popen([NATS, "-js", "-sd", folder, "-a", "127.0.0.1", "-p", "-1", "--ports_file_dir", folder],
                                stderr=subprocess.DEVNULL)
        self.addCleanup(nats.wait)
        self.addCleanup(nats.kill)
        deadline = time.monotonic() + PATIENCE_S
        while not (ports := "".join(each.read_text() for each in folder.glob("*.ports"))):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        self.url = json.loads(ports)["nats"][0]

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
