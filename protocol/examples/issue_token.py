"""What a game's backend does at each login. Try it: issue_token.py KEY_FILE ACCOUNT"""

import hmac
import os
import sys
import time


def issue_token(key: str, account: str, lifetime_s: int = 300) -> str:
    secret = os.urandom(32)
    expires_ms = int((time.time() + lifetime_s) * 1000)
    claim = b"\x01" + os.urandom(16) + expires_ms.to_bytes(8, "big") + account.encode()
    tag = hmac.digest(key.encode(), b"tag" + secret + claim, "sha256")[:16]
    pad = hmac.digest(key.encode(), b"seal" + tag, "sha256")
    sealed = bytes(a ^ b for a, b in zip(secret, pad))
    return (secret + tag + sealed + claim).hex()


def first_key(path: str) -> str:
    with open(path, encoding="utf-8-sig") as file:
        return next(words[0] for words in map(str.split, file) if words and not words[0].startswith("#"))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(issue_token(first_key(sys.argv[1]), sys.argv[2]))
