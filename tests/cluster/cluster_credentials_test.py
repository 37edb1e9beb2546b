"""--nats-credentials, against a NATS server that trusts only its operator's signatures."""

import base64
import binascii
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from real_server import BUILD, NATS, PATIENCE_S, ROOT, Server, start_nats

OPERATOR, ACCOUNT, USER, SEED = (ord(letter) - ord("A") << 3 for letter in "OAUS")
ED25519_PKCS8_PREFIX = bytes.fromhex("302e020100300506032b657004220420")


def nkey(data: bytes) -> str:
    return base64.b32encode(data + binascii.crc_hqx(data, 0).to_bytes(2, "little")).decode().rstrip("=")


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Identity:
    def __init__(self, folder: Path, role: int) -> None:
        secret = os.urandom(32)
        self.file = folder / f"{os.urandom(8).hex()}.der"
        self.file.write_bytes(ED25519_PKCS8_PREFIX + secret)
        public = subprocess.check_output(["openssl", "pkey", "-inform", "DER", "-in", self.file, "-pubout",
                                          "-outform", "DER"])
        self.public = nkey(bytes([role]) + public[-32:])
        self.seed = nkey(bytes([SEED | role >> 5, (role & 31) << 3]) + secret)

    def vouch_for(self, subject: "Identity", **claims: object) -> str:
        parts = [{"typ": "JWT", "alg": "ed25519-nkey"},
                 {"iss": self.public, "sub": subject.public, "nats": {"version": 2, **claims}}]
        text = self.file.with_suffix(".txt")
        text.write_text(".".join(base64url(json.dumps(part).encode()) for part in parts))
        signature = subprocess.check_output(["openssl", "pkeyutl", "-sign", "-rawin", "-keyform", "DER",
                                             "-inkey", self.file, "-in", text])
        return f"{text.read_text()}.{base64url(signature)}"


@unittest.skipUnless(NATS.exists(), "there is no nats-server; ./dev test fetches it")
class Credentials(unittest.TestCase):
    def test_a_creds_file_lets_a_server_in(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        operator, system, studio, user = (Identity(folder, role) for role in (OPERATOR, ACCOUNT, ACCOUNT, USER))
        unlimited = dict.fromkeys(["subs", "data", "payload"], -1)
        limits = unlimited | dict.fromkeys(["conn", "mem_storage", "disk_storage", "streams", "consumer"], -1)
        url = start_nats(self, f"""
            operator: "{operator.vouch_for(operator, type="operator")}"
            system_account: "{system.public}"
            resolver: MEMORY
            resolver_preload: {{
                {system.public}: "{operator.vouch_for(system, type="account")}"
                {studio.public}: "{operator.vouch_for(studio, type="account", limits=limits)}"
            }}""")
        creds = folder / "terrane.creds"
        creds.write_text("".join(
            f"-----BEGIN {label}-----\n{text}\n------END {label}------\n\n" for label, text in
            [("NATS USER JWT", studio.vouch_for(user, type="user", **unlimited)), ("USER NKEY SEED", user.seed)]))

        flags = ["--world", str(ROOT / "tests/cluster/world"), "--cluster", url, "--zone", "se"]
        without = subprocess.run([BUILD / "bin/terrane-server", "--data", folder / "data", "--listen", "127.0.0.1:0",
                                  *flags], capture_output=True, text=True, timeout=PATIENCE_S)
        self.assertEqual(without.returncode, 1)
        self.assertIn("uthorization", without.stderr)
        server = Server(self, *flags, "--nats-credentials", str(creds))
        self.assertTrue(server.admin("spawn", "crate", 100, 0, 100)["ok"])


if __name__ == "__main__":
    unittest.main()
