"""Running programs, and waiting for them."""
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
BIN = ROOT / "build/release/bin"
PATIENCE_S = 120

Word = str | Path
T = TypeVar("T")


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def run(*words: Word, feed: str = "", status: int = 0) -> str:
    """Its stdout, or its stderr if it is meant to fail."""
    done = subprocess.run(words, input=feed, capture_output=True, text=True)
    output = (done.stdout + done.stderr)[-4000:]
    expect(done.returncode == status, f"exit status {done.returncode} from {' '.join(map(str, words))}\n{output}")
    return done.stdout if status == 0 else done.stderr


@contextmanager
def running(*words: Word) -> Iterator[None]:
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def eventually(attempt: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_S
    while True:
        try:
            return attempt()
        except (Failed, OSError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def fetch(url: str, headers: dict[str, str] | None = None) -> str:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, headers=headers or {}), timeout=PATIENCE_S) as reply:
        return str(reply.read().decode())
