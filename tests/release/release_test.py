"""Holds today's programs to what each release stored and named. `--record FOLDER` pins a new release."""

import json
import re
import shutil
import sys
import tarfile
import tempfile
import unittest
import urllib.request
from pathlib import Path
from typing import Any

from real_server import BUILD, ROOT, Server, run

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.txt"))
SERVER, ADMIN, SIM = (BUILD / "bin" / f"terrane-{name}" for name in ("server", "admin", "sim"))

# The journal and the events are kept by the calendar, and these tests will outlive the default.
AT_REST = ["--time-scale", "0", "--journal-days", "36500", "--events-days", "36500"]
BOTS = ["gatherer", "builder", "house", "boat"]


def command_line_names(program: Path) -> set[str]:
    commands = re.search(r"^Commands.*?\n(.*?)\n\n", run(program, "--help"), re.MULTILINE | re.DOTALL)
    names = set()
    for command in [[], *([word] for word in re.findall(r"^  ([a-z-]+)", commands[1] if commands else "", re.M))]:
        words = re.findall(r"^  (--[a-z-]+|TERRANE_\w+)", run(program, *command, "--help"), re.MULTILINE)
        names |= {" ".join(["flag", program.name, *command, word]) for word in words}
    return names


def lua_names(path: Path) -> set[str]:
    names, owner = set(), ""
    for kind, name in re.findall(r"^(---@class|---@field|function) ([\w.:]+)", path.read_text(), re.MULTILINE):
        owner = name if kind == "---@class" else owner
        names.add(f"lua {owner}.{name}" if kind == "---@field" else f"lua {name}")
    return names


def public_names(test: unittest.TestCase) -> set[str]:
    server = Server(test, "--http", "127.0.0.1:0")
    status = server.admin("status")
    names = command_line_names(SERVER) | command_line_names(SIM) | {f"status {field}" for field in status}
    names |= {f"flag {ADMIN.name} {flag}" for flag in re.findall(r"^  (--[a-z-]+)", run(ADMIN, "--help"), re.M)}
    names |= {f"admin {row['command']}" for row in server.admin("help")["commands"]}
    for route in ("/", "/healthz", "/readyz", "/metrics"):
        with urllib.request.urlopen(f"http://{status['http']}{route}") as reply:
            names |= {f"route {route}"} | {f"metric {x}" for x in re.findall(r"# TYPE (.*)", reply.read().decode())}
    for path in [*ROOT.glob("worlds/annotations/*.lua"), *ROOT.glob("client-sim/annotations/*.lua")]:
        names |= lua_names(path)
    return names | {f"symbol {x}" for x in re.findall(r"(terrane_\w+);", (ROOT / "protocol/exports.map").read_text())}


def holds(new: Any, old: Any) -> bool:
    """Whether all of `old` is still there. Objects may have gained fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
    return bool(new == old)


def read_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.splitlines()]


class ReleaseTest(unittest.TestCase):
    def scratch(self) -> Path:
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_no_public_name_is_gone(self) -> None:
        self.assertTrue(RELEASES)
        names = public_names(self)
        for release in RELEASES:
            self.assertEqual(set((release / "names.txt").read_text().splitlines()) - names, set())

    def test_released_data_verifies_and_exports_whole(self) -> None:
        for release in RELEASES:
            data = shutil.copytree(release / "data", self.scratch() / "data")
            run(SERVER, "verify", "--data", data)
            lines = read_lines(run(SERVER, "export", "--data", data))
            for line in read_lines((release / "export.jsonl").read_text()):
                self.assertTrue(any(holds(new, line) for new in lines), line)
            run(SERVER, "import", release / "export.jsonl", "--data", self.scratch() / "imported")

    def test_a_server_on_released_data_answers_as_it_did(self) -> None:
        for release in RELEASES:
            server = Server(self, *AT_REST, data=release / "data")
            self.assertEqual(server.admin("status")["orphans"], 0)
            for words, reply in read_lines((release / "answers.jsonl").read_text()):
                self.assertTrue(holds(server.admin(*words), reply), words)

    def test_released_worlds_and_bots_still_work(self) -> None:
        for release in RELEASES:
            folder = self.scratch()
            with tarfile.open(release / "scripts.tar.xz") as archive:
                archive.extractall(folder)
            for world in folder.glob("worlds/*/world.lua"):
                run(SERVER, "check", "--world", world.parent)
            run(SIM, "run", folder / "bots/builder.lua", "--world", folder / "worlds/default")


def play(server: Server, socket: Path) -> list[list[str]]:
    """Stores some of everything, and returns the commands that show it."""
    for bot in BOTS:
        run(SIM, "run", ROOT / f"client-sim/bots/{bot}.lua", "--server", server.address, "--admin", socket,
            "--bots", 2 if bot in ("house", "boat") else 1)
    kinds = ("chest", "crate", "tree", "enemy", "camp", "merchant")
    ids = {kind: server.admin("find", kind, 0, 0, 500)["objects"][-1]["id"] for kind in kinds}
    ids["corpse"] = server.admin("spawn", "corpse", -5000.5, "ground", 12)["object"]["id"]
    server.admin("set", ids["chest"], "opened=true")
    server.admin("move", ids["crate"], -3000, "ground", 2100.25, 90, 10, -5)
    server.admin("destroy", ids["tree"])
    server.admin("set", ids["enemy"], "alive=false")
    server.admin("set", ids["camp"], "resources=77")
    server.admin("move", ids["merchant"], 100, "ground", 100)
    server.admin("ban", "mallory")
    return [*(["diff", id] for id in ids.values()), *(["object", id] for kind, id in ids.items() if kind != "tree"),
            ["height", "-70001", "12345"], ["find", "any", "900", "-900", "40"], ["bans"], ["history"], ["events"],
            ["regions", "largest"]]


def record(folder: Path) -> None:
    test = ReleaseTest()
    server = Server(test)
    questions = play(server, server.data / "admin.sock")
    server.stop()
    run(SERVER, "backup", folder / "data", "--data", server.data)
    server = Server(test, *AT_REST, data=folder / "data")
    (folder / "answers.jsonl").write_text("".join(json.dumps([x, server.admin(*x)]) + "\n" for x in questions))
    copy = shutil.copytree(folder / "data", test.scratch() / "data")
    (folder / "export.jsonl").write_text(run(SERVER, "export", "--data", copy))
    (folder / "names.txt").write_text("".join(f"{name}\n" for name in sorted(public_names(test))))
    run("tar", "--owner=0", "--group=0", "--sort=name", "--exclude=annotations", "-cJf", folder / "scripts.tar.xz",
        "-C", ROOT, "worlds", "-C", ROOT / "client-sim", "bots")
    run(BUILD / "test-bin/conversation_test", folder / "conversation.txt")
    test.doCleanups()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--record"]:
        record(Path(sys.argv[2]).resolve())
    else:
        unittest.main()
