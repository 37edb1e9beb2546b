"""A terrane-server on loopback and a scratch folder, for one test."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TERRANE_BUILD", ROOT / "build/release"))
NATS = ROOT / "build/nats/nats-server"
PATIENCE_S = 120


def run(*words: object, **options: Any) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=PATIENCE_S, **options)
    if done.returncode != 0:
        raise AssertionError(f"exit status {done.returncode} from {words}\n{done.stdout}{done.stderr}")
    return str(done.stdout)


def documented_code(page: str, language: str) -> str:
    """A page's first block of code in that language."""
    return str(re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[0])


def start_nats(test: unittest.TestCase, config: str = "") -> str:
    """Returns its URL."""
    folder = Path(test.enterContext(tempfile.TemporaryDirectory()))
    (folder / "nats.conf").write_text(f'jetstream {{ store_dir: "{folder}" }}\n{config}\n')
    nats = subprocess.Popen([NATS, "-c", folder / "nats.conf", "-a", "127.0.0.1", "-p", "-1",
                             "--ports_file_dir", folder], stderr=subprocess.DEVNULL)
    test.addCleanup(nats.wait)
    test.addCleanup(nats.kill)
    deadline = time.monotonic() + PATIENCE_S
    while not (ports := "".join(each.read_text() for each in folder.glob("*.ports"))):
        test.assertIsNone(nats.poll())
        test.assertLess(time.monotonic(), deadline)
        time.sleep(0.05)
    return str(json.loads(ports)["nats"][0])


class Server:
    def __init__(self, test: unittest.TestCase, *flags: str, tokens: bool = False, data: Path | None = None) -> None:
        """It runs on a copy of `data`, if that is given."""
        folder = tempfile.TemporaryDirectory()
        test.addCleanup(folder.cleanup)
        self.data = Path(folder.name, "data")
        if data:
            shutil.copytree(data, self.data)
        self._key_flags = ["--token-key-file", f"{folder.name}/key"] if tokens else []
        self._flags = [*flags, *self._key_flags]
        Path(folder.name, "key").write_text(os.urandom(32).hex())
        self.address = "127.0.0.1:0"
        test.addCleanup(self.kill)
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            [BUILD / "bin/terrane-server", "--data", self.data, "--listen", self.address, *self._flags])
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                self.address = self.admin("status")["listen"]
                return
            except AssertionError:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def admin(self, *words: object) -> Any:
        return json.loads(run(BUILD / "bin/terrane-admin", "--json", "--admin", self.data / "admin.sock", *words))

    def token(self, account: str) -> str:
        return run(BUILD / "bin/terrane-server", "token", account, *self._key_flags)
