"""Usage: backend.py HOST:PORT KEY_FILE ORDERS. Grants each order, a line of JSON, exactly once."""
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path


def deliver(server: str, key: str, order: str) -> str:
    headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": json.loads(order)["id"]}
    while True:  # Until the answer is final. The order's id makes it safe to ask again.
        try:
            with closing(HTTPConnection(server, timeout=30)) as link:
                link.request("POST", "/call/grant", order.encode(), headers)
                if (reply := link.getresponse()).status < 500:
                    return reply.read().decode()
                print("trying again:", reply.read().decode(), end="", file=sys.stderr)
        except (OSError, HTTPException) as error:
            print("trying again:", error, file=sys.stderr)
        time.sleep(0.1)


server, key_file, orders = sys.argv[1:] if len(sys.argv) == 4 else sys.exit(__doc__)
key, lines = Path(key_file).read_text("utf-8-sig").split()[0], Path(orders).read_text("utf-8-sig").split("\n")
with ThreadPoolExecutor(32) as pool:
    sys.stdout.writelines(pool.map(lambda order: deliver(server, key, order), filter(str.strip, lines)))
